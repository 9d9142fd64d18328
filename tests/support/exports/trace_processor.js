// Usage: node trace_processor.js ENGINE_FOLDER TRACE QUERY...
// Loads a trace into Perfetto's Trace Processor and writes each query's rows to rows.json.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [folder, trace, ...queries] = process.argv.slice(2);

function varint(value) {
  const bytes = [];
  for (; value > 127; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  return Buffer.from([...bytes, value]);
}

function numberField(field, value) {
  return Buffer.concat([varint(field * 8), varint(value)]);
}

function bytesField(field, bytes) {
  return Buffer.concat([varint(field * 8 + 2), varint(bytes.length), bytes]);
}

function readVarint(cursor) {
  let value = 0n;
  for (let shift = 0n; ; shift += 7n) {
    const byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
    if (byte < 128) return value;
  }
}

/** Every length-delimited field of this number. */
function fields(bytes, wanted) {
  const found = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) {
    const key = Number(readVarint(cursor));
    const value = Number(readVarint(cursor));
    if (key % 8 !== 2) continue;
    if (key >> 3 === wanted) found.push(bytes.subarray(cursor.at, cursor.at + value));
    cursor.at += value;
  }
  return found;
}

function cells(batch) {
  const part = (field) => Buffer.concat(fields(batch, field));
  const integers = { bytes: part(2), at: 0 };
  const doubles = part(3);
  const strings = part(5).toString().split("\0");
  let doublesRead = 0;
  return Array.from(part(1), (kind) => {
    if (kind === 2) return Number(BigInt.asIntN(64, readVarint(integers)));
    if (kind === 3) return doubles.readDoubleLE(8 * doublesRead++);
    return kind === 4 ? strings.shift() : null;
  });
}

function checked(results) {
  const error = results.flatMap((result) => fields(result, 2)).join("");
  if (error) throw new Error(error);
  return results;
}

function run() {
  let sequence = 0;
  let replies = [];
  const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
  self.onmessage({ data: port });

  function request(method, body, replyField) {
    replies = [];
    const message = Buffer.concat([numberField(1, sequence++), numberField(2, method), body]);
    port.onmessage({ data: new Uint8Array(bytesField(1, message)) });
    return checked(fields(Buffer.concat(replies), 1).flatMap((reply) => fields(reply, replyField)));
  }

  request(1, bytesField(101, fs.readFileSync(trace)), 201);
  request(2, Buffer.alloc(0), 0);
  const tables = queries.map((query) => {
    const results = request(3, bytesField(103, bytesField(1, Buffer.from(query))), 203);
    const width = fields(results[0], 1).length;
    const all = results.flatMap((result) => fields(result, 3)).flatMap(cells);
    return Array.from({ length: all.length / width }, (_, i) =>
      all.slice(i * width, (i + 1) * width));
  });
  fs.writeFileSync("rows.json", JSON.stringify(tables));
}

// The engine expects to be a browser's worker.
globalThis.self = globalThis;
self.location = { href: "" };
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
  open(_method, name) {
    this.name = name;
  }
  send() {
    this.response = fs.readFileSync(path.join(folder, path.basename(this.name)));
  }
};
vm.runInThisContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"));
setTimeout(run);
