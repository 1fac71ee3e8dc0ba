import { ask, byId, Refused, wavBlob } from "./common.js";
import { Player } from "./player.js";
import { Transcript } from "./transcript.js";

const SETTLE_MS = 300;
const player = new Player();
let transcript, request, limit, settling, isComplete = false;

const authorised = () => (byId("key").value ? { Authorization: `Bearer ${byId("key").value}` } : {});

async function reporting(work) {
  byId("problem").textContent = byId("note").textContent = "";
  try {
    await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    const needsKey = error instanceof Refused && error.status === 401;
    if (needsKey) byId("key-field").hidden = false;
    if (needsKey && !byId("key").value) byId("note").textContent = "Enter the key that this server was started with.";
    else byId("problem").textContent = needsKey ? "That key is wrong." : error.message;
  }
}

async function listVoices() {
  const { voices, max_characters } = await (await ask("v1/audio/voices", { headers: authorised() })).json();
  const chosen = byId("voice").value;
  byId("voice").replaceChildren(...voices.map(({ name, language }) => new Option(`${name} (${language})`, name, false, name === chosen)));
  limit = max_characters;
  count();
}

function count() {
  const length = [...byId("text").value].length;
  const isOver = length > limit;
  byId("count").textContent = limit ? `${length} of ${limit} characters${isOver ? ": too long" : ""}` : "";
  byId("count").className = isOver ? "problem" : "faint";
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const broken = () => new Error("The server stopped before the end.");
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch((error) => Promise.reject(error.name === "AbortError" ? error : broken()));
    if (done) throw broken();
    const lines = (rest + value).split("\n\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line.slice("data: ".length)))) {
      if (!event.sample_rate) return;
      yield event;
    }
  }
}

async function speak() {
  request?.abort();
  const { signal } = (request = new AbortController());
  player.reset();
  URL.revokeObjectURL(byId("download").href);
  [byId("result").hidden, byId("download").hidden, isComplete] = [true, true, false];
  const [input, voice, speed, pitch] = ["text", "voice", "speed", "pitch"].map((id) => byId(id).value);
  const body = JSON.stringify({ input, voice, speed: +speed, pitch: +pitch, stream_format: "sse" });
  const response = await ask("v1/audio/timed", { method: "POST", headers: authorised(), body, signal });
  transcript = new Transcript(byId("words"), input, (seconds) => player.play(seconds + 0.001));
  byId("result").hidden = false;
  player.play(0);
  const pieces = [], leftOut = [];
  let rate;
  for await (const event of events(response)) {
    signal.throwIfAborted();
    pieces.push(new Int16Array(Uint8Array.from(atob(event.audio), (byte) => byte.charCodeAt(0)).buffer));
    player.add(pieces.at(-1), (rate = event.sample_rate));
    transcript.add(event, player.duration);
    leftOut.push(...event.left_out.map(({ text }) => text));
  }
  transcript.finish();
  if (leftOut.length) byId("note").textContent = `This voice cannot say, and left out: ${leftOut.slice(0, 20).join(" ")}`;
  byId("download").href = URL.createObjectURL(wavBlob(pieces, rate));
  [byId("download").hidden, isComplete] = [false, true];
}

function follow() {
  if (isComplete && player.isPlaying && player.time >= player.duration) player.pause(0);
  const label = player.isPlaying ? "Pause" : "Play";
  if (byId("play").textContent !== label) byId("play").textContent = label;
  byId("position").max = player.duration;
  if (!byId("position").matches(":active")) byId("position").value = player.time;
  transcript?.light(player.time);
  requestAnimationFrame(follow);
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(settling);
  reporting(speak);
};
for (const [id, unit] of [["speed", "×"], ["pitch", " st"]]) {
  const slider = byId(id);
  slider.oninput = () => (slider.nextElementSibling.value = slider.value + unit);
  slider.oninput();
}
for (const id of ["speed", "pitch", "voice"]) {
  byId(id).onchange = () => {
    clearTimeout(settling);
    if (request) settling = setTimeout(() => byId("form").requestSubmit(), SETTLE_MS);
  };
}
byId("text").oninput = count;
byId("key").onchange = () => reporting(listVoices);
byId("play").onclick = () => (player.isPlaying ? player.pause() : player.play());
byId("position").onchange = ({ target }) => (player.isPlaying ? player.play(+target.value) : player.pause(+target.value));
reporting(listVoices);
follow();
