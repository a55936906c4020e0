// Runs a case in Node.js or in Chromium. It imports nothing.
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** `run` takes the pipeline, the pieces of the input, and options. The result is a case's `want`. */
export async function replay(run, { pipeline, pieces, strict, files }) {
  const got = { main: "", errors: "", samples: "" };
  let said = "";
  const keep = (channel, bytes) => bytes.forEach((byte) => (got[channel] += String.fromCharCode(byte)));
  try {
    await run(pipeline, pieces.map(bytesOf), {
      strict,
      allowBlocking: true,
      files: Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytesOf(content)])),
      onOutput: (chunk) => keep("main", chunk),
      onChannel: keep,
      onWarning: (warning) => (said += `warning: ${warning.message}\n`),
    });
  } catch (error) {
    said += `error: ${error.message}\n`;
  }
  const text = (binary) => new TextDecoder().decode(bytesOf(btoa(binary)));
  return { out: btoa(got.main), errors: text(got.errors), samples: text(got.samples), said };
}
