const byId = (id) => document.getElementById(id);
const player = byId("player");
const PIXELS_PER_SECOND = 150;
let spoken = [];

async function ask(path, body) {
  const key = byId("key").value;
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    body: body && JSON.stringify(body),
  });
  if (response.status === 401) byId("key-field").hidden = false;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

async function reporting(work) {
  byId("problem").textContent = "";
  try {
    await work();
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

async function listVoices() {
  const { voices } = await ask("v1/audio/voices");
  byId("voice").replaceChildren(...voices.map(({ name }) => new Option(name)));
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

// Frames across, and log F0 from `low` to `high` up. The line breaks where the voice is off.
function pitchCurve(f0, low, high) {
  const height = (hz) => 95 - (90 * Math.log(hz / low)) / Math.log(high / low);
  const steps = f0.map((hz, n) => (hz ? `${f0[n - 1] ? "L" : "M"}${n} ${height(hz).toFixed(1)}` : ""));
  const curve = svg("svg", { viewBox: `0 0 ${f0.length} 100`, preserveAspectRatio: "none" });
  curve.append(svg("path", { d: steps.join("") }));
  return curve;
}

function show({ wav, words, f0_hz: f0, duration_s: duration }) {
  const voiced = f0.filter(Boolean);
  const low = voiced.reduce((a, b) => Math.min(a, b), Infinity);
  const high = voiced.reduce((a, b) => Math.max(a, b), low + 1);
  const frame = (seconds) => Math.round((seconds / duration) * f0.length);
  spoken = words.map((word) => {
    const box = Object.assign(document.createElement("div"), { className: "word", textContent: word.text });
    const curve = pitchCurve(f0.slice(frame(word.start_s), frame(word.end_s)), low, high);
    curve.style.cssText = "width: 0; min-width: 100%";
    box.style.minWidth = `min(90%, ${(word.end_s - word.start_s) * PIXELS_PER_SECOND}px)`;
    box.append(curve);
    box.onclick = () => {
      player.currentTime = word.start_s + 0.001;
      player.play();
    };
    return { ...word, box };
  });
  byId("words").replaceChildren(...spoken.map(({ box }) => box));
  URL.revokeObjectURL(player.src);
  const bytes = Uint8Array.from(atob(wav), (character) => character.charCodeAt(0));
  player.src = byId("download").href = URL.createObjectURL(new Blob([bytes], { type: "audio/wav" }));
  byId("result").hidden = false;
}

function light() {
  const now = player.currentTime;
  for (const word of spoken) word.box.classList.toggle("lit", word.start_s <= now && now < word.end_s);
  if (!player.paused) requestAnimationFrame(light);
}

byId("form").onsubmit = async (event) => {
  event.preventDefault();
  byId("speak").disabled = true;
  await reporting(async () => {
    const [speed, pitch] = [byId("speed").valueAsNumber, byId("pitch").valueAsNumber];
    show(await ask("v1/audio/timed", { input: byId("text").value, voice: byId("voice").value, speed, pitch }));
    player.play().catch(() => {}); // the browser may want the play button pressed
  });
  byId("speak").disabled = false;
};

for (const [id, unit] of [["speed", "×"], ["pitch", " st"]]) {
  const slider = byId(id);
  slider.oninput = () => (slider.nextElementSibling.value = slider.value + unit);
  slider.onchange = () => spoken.length && byId("form").requestSubmit();
  slider.oninput();
}
player.onplay = light;
player.onseeked = () => player.paused && light();
byId("key").onchange = () => reporting(listVoices);
reporting(listVoices);
