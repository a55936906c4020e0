process.env.HEADRACE_BINARY = "wasm";
await import("./library.js");
