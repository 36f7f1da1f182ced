// Serves a folder on loopback, as a debuginfod server would, and prints its port and each request.
import { readFile } from "node:fs";
import { createServer } from "node:http";

const server = createServer((request, response) => {
  console.log(request.method, request.url);
  readFile(`${process.argv[2]}${request.url}`, (error, data) => {
    response.writeHead(error ? 404 : 200, { "Content-Length": data?.length ?? 0 }).end(data);
  });
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on port ${port}`);
});
