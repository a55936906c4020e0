// The worker that createWorkerClient starts when it is given none.
import { runWorkerServer } from "./worker-server.js";

runWorkerServer();
