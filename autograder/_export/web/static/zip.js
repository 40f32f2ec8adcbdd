// Write a zip, uncompressed. No library does it, since it must work when nothing can be fetched.
const encode = (text) => new TextEncoder().encode(text);
const [VERSION, UTF8_NAMES, STORED, MIDNIGHT, JANUARY_1980] = [20, 0x800, 0, 0, 0x21];

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  }
  return ~crc >>> 0;
}

export const checksum = (text) => crc32(encode(text));

// Numbers of two and of four bytes, lowest byte first.
const shorts = (...numbers) => numbers.flatMap((number) => [number & 0xff, (number >>> 8) & 0xff]);
const longs = (...numbers) => numbers.flatMap((number) => shorts(number, number >>> 16));

// Returns a Blob. `files` has each file's text, by its name.
export function zipped(files, comment) {
  const [contents, directory] = [[], []];
  let offset = 0;
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [encode(path), encode(text)];
    const described = [
      ...shorts(VERSION, UTF8_NAMES, STORED, MIDNIGHT, JANUARY_1980),
      ...longs(crc32(data), data.length, data.length),
      ...shorts(name.length, 0),
    ];
    const header = Uint8Array.of(...longs(0x04034b50), ...described, ...name);
    contents.push(header, data);
    directory.push(...longs(0x02014b50), ...shorts(VERSION), ...described);
    directory.push(...shorts(0, 0, 0), ...longs(0, offset), ...name);
    offset += header.length + data.length;
  }
  const [count, remark] = [Object.keys(files).length, encode(comment)];
  const end = [...longs(0x06054b50), ...shorts(0, 0, count, count), ...longs(directory.length, offset)];
  const parts = [...contents, Uint8Array.of(...directory, ...end, ...shorts(remark.length)), remark];
  return new Blob(parts, { type: "application/zip" });
}
