import { ask, byId, wavBlob } from "./common.js";

const KEY_NOISE_S = 0.08; // cut from each end, where the key or the button is heard
let progress, prompt, microphone, blocks = null, isSaved = false, isBusy = false;

async function openMicrophone() {
  const untouched = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio: untouched }).catch(() => {
    throw new Error("There is no microphone, or this page may not use it. Allow it in the address bar.");
  });
  const context = new AudioContext();
  await context.audioWorklet.addModule("capture.js");
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const capture = new AudioWorkletNode(context, "capture", mono);
  capture.port.onmessage = ({ data }) => hear(data);
  context.createMediaStreamSource(stream).connect(capture);
  return context;
}

function hear(block) {
  const peak = block.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-3);
  byId("level").value = Math.max(20 * Math.log10(peak), byId("level").value - 0.1);
  if (blocks && blocks.push(block) * block.length >= (progress.longest_s - 1) * microphone.sampleRate) act(stop);
}

async function start() {
  microphone ??= await openMicrophone();
  byId("player").pause();
  blocks = [];
}

async function stop() {
  const rate = microphone.sampleRate, edge = Math.round((KEY_NOISE_S * rate) / 128);
  const kept = blocks.slice(edge, -edge);
  blocks = null;
  const answer = await (await ask(`takes/${prompt.id}?rate=${rate}`, { method: "POST", body: new Blob(kept) })).json();
  [progress, isSaved] = [answer, true];
  const pcm = kept.map((block) => Int16Array.from(block, (sample) => 32767 * Math.max(-1, Math.min(1, sample))));
  URL.revokeObjectURL(byId("player").src);
  byId("player").src = URL.createObjectURL(wavBlob(pcm, rate));
  byId("player").play().catch(() => {});
  byId("problem").textContent = answer.warnings.join("\n");
  byId(answer.warnings.length ? "record" : "next").dataset.wantsFocus = "yes";
}

async function next() {
  const path = prompt && !isSaved ? `passed/${prompt.id}` : "progress";
  progress = await (await ask(path, { method: path === "progress" ? "GET" : "POST" })).json();
  [prompt, isSaved] = [progress.next, false];
  byId("player").pause();
  byId("record").dataset.wantsFocus = "yes";
}

function show() {
  byId("record").textContent = blocks ? "Stop" : isSaved ? "Record again" : "Record";
  byId("next").textContent = isSaved ? "Next" : "Skip";
  byId("next").hidden = Boolean(blocks);
  byId("take").hidden = !isSaved || Boolean(blocks);
  for (const element of document.querySelectorAll("[data-wants-focus]")) {
    delete element.dataset.wantsFocus;
    element.focus();
  }
  if (!progress) return;
  Object.assign(byId("prompt"), { textContent: prompt?.text ?? "", lang: progress.language });
  byId("amount").textContent = `${progress.clips} recorded, ${progress.minutes.toFixed(1)} minutes`;
  byId("coverage").value = progress.coverage;
  byId("percent").value = `${Math.floor(100 * progress.coverage)}%`;
  byId("command").textContent = progress.command;
  if (!prompt) [byId("studio").hidden, byId("finish").hidden, byId("end").hidden] = [true, true, false];
}

async function act(action) {
  if (isBusy) return;
  isBusy = true;
  byId("problem").textContent = "";
  try {
    await action();
  } catch (error) {
    byId("problem").textContent = error.message;
  }
  isBusy = false;
  show();
}

byId("record").onclick = () => act(blocks ? stop : start);
byId("next").onclick = () => act(next);
byId("finish").onclick = async () => {
  if (blocks) await act(stop);
  byId("end").hidden = false;
  byId("end").focus();
};
addEventListener("beforeunload", (event) => (blocks || isBusy) && event.preventDefault());
act(next);
