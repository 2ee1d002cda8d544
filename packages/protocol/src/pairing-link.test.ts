import { expect, test } from "vitest";
import { formatPairingLink, isLoopback, parsePairingLink } from "./pairing-link.ts";

const THREAD = "0a1b2c3d-0000-4000-8000-0123456789ab";

test.for([
  { address: "http://127.0.0.1:4747", threadId: undefined, code: "abc123" },
  { address: "https://box.example/tools/wb", threadId: THREAD, code: "abc123" },
  { address: "http://[::1]:80/threads", threadId: undefined, code: "abc123" },
])("a link to $address is read back, whatever is pasted around it", (link) => {
  const text = formatPairingLink(link);
  expect(parsePairingLink(text)).toEqual(link);
  expect(parsePairingLink(`\uFEFFTrestle is ready: ${text}\r\nWorks once.`)).toEqual(link);
});

test.for(["", "abc123", "http://box.example/", "javascript:x#pair=abc", "ftp://box.example/#pair=abc"])(
  "%j is no link",
  (text) => expect(parsePairingLink(text)).toBeUndefined(),
);

test("only loopback's own names count as loopback", () => {
  const names = ["localhost", "127.0.0.2", "[::1]", "0.0.0.0", "127.0.0.1.example", "localhost.example"];
  expect(names.filter(isLoopback)).toEqual(["localhost", "127.0.0.2", "[::1]"]);
});
