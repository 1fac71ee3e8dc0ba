// The text as it was typed, with each word's pitch under it and the spoken one lit.
const [LOW_HZ, HIGH_HZ] = [70, 560];

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function pitchCurve(f0) {
  const height = (hz) => 100 - (100 * Math.log(hz / LOW_HZ)) / Math.log(HIGH_HZ / LOW_HZ);
  const steps = f0.map((hz, n) => (hz ? `${f0[n - 1] ? "L" : "M"}${n} ${height(hz).toFixed(1)}` : ""));
  const curve = svg("svg", { viewBox: `0 0 ${f0.length} 100`, preserveAspectRatio: "none", "aria-hidden": true });
  curve.append(svg("path", { d: steps.join("") }));
  return curve;
}

export class Transcript {
  #characters;
  #rest = new Text();
  #shown = 0;
  #waiting = [];
  #words = [];
  #f0 = [];
  #lit;

  constructor(element, text, onChoose) {
    this.#characters = [...text]; // the server counts code points
    this.#rest.data = text;
    this.onChoose = onChoose;
    element.replaceChildren(this.#rest);
  }

  // `heard` is the seconds of audio so far. A word is drawn once all of its pitch is here.
  add({ words, left_out: leftOut, f0_hz: f0 }, heard) {
    this.#f0.push(...f0);
    this.#waiting.push(...words, ...leftOut);
    this.#waiting.sort((one, other) => one.start - other.start);
    const frame = (seconds) => Math.round((seconds / heard) * this.#f0.length);
    const count = this.#waiting.findLastIndex((word) => word.end_s <= heard + 1e-6) + 1;
    for (const word of this.#waiting.splice(0, count)) this.#show(word, frame);
  }

  finish() {
    for (const span of this.#waiting.splice(0)) if (!span.end_s) this.#show(span);
  }

  #show(word, frame) {
    const typed = (start, end) => this.#characters.slice(start, end).join("");
    const start = Math.max(word.start, this.#shown);
    const box = Object.assign(document.createElement("span"), { textContent: typed(start, word.end) });
    box.className = word.end_s ? "word" : "left-out";
    this.#rest.before(typed(this.#shown, start), box);
    this.#shown = Math.max(word.end, this.#shown);
    this.#rest.data = typed(this.#shown);
    if (!word.end_s) return;
    box.append(pitchCurve(this.#f0.slice(frame(word.start_s), frame(word.end_s))));
    box.onclick = () => this.onChoose(word.start_s);
    this.#words.push({ ...word, box });
  }

  light(time) {
    const box = this.#words.findLast((word) => word.start_s <= time && time < word.end_s)?.box;
    if (box === this.#lit) return;
    this.#lit?.classList.remove("lit");
    box?.classList.add("lit");
    this.#lit = box;
    // Not while the reader is changing the text or the settings above.
    if (!document.activeElement.matches("form :not(button)")) box?.scrollIntoView({ block: "nearest" });
  }
}
