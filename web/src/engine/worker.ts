// The page compiles the engine once, and hands it to each worker as its first message.
import { runWorkerServer } from "@client/worker-server";

addEventListener("message", (event: MessageEvent<WebAssembly.Module>) => runWorkerServer({ wasm: event.data }), { once: true });
