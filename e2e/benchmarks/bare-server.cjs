// The baseline: an HTTP server with a WebSocket that echoes, and nothing else.
const { createServer } = require("node:http");
const { WebSocketServer } = require("ws");

const server = createServer((_, response) => response.end("Bare"));
new WebSocketServer({ server }).on("connection", (socket) =>
  socket.on("message", (data) => socket.send(`${data}`)),
);
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.log("Listening"));
