export const byId = (id) => document.getElementById(id);

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// The response, or an error in plain words.
export async function ask(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. Is it still running?");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  throw new Refused(response.status, answer?.error?.message ?? `The server answered ${response.status}.`);
}

export function wavBlob(pieces, rate) {
  const bytes = pieces.reduce((sum, piece) => sum + piece.byteLength, 0);
  const size = (value) => Uint32Array.of(value);
  const format = [size(16), Uint16Array.of(1, 1), size(rate), size(2 * rate), Uint16Array.of(2, 16)];
  return new Blob(["RIFF", size(bytes + 36), "WAVEfmt ", ...format, "data", size(bytes), ...pieces], { type: "audio/wav" });
}
