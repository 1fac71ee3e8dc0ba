// Plays audio that is still arriving, which an <audio> element cannot do with raw samples.
export class Player {
  #context;
  #pieces = [];
  #sources = [];
  #origin = 0; // the context's time at the audio's start
  #pausedAt = 0;
  duration = 0;
  isPlaying = false;

  get time() {
    return this.isPlaying ? Math.min(this.#context.currentTime - this.#origin, this.duration) : this.#pausedAt;
  }

  // Call it from a click, since a browser lets nothing else start sound.
  reset() {
    this.pause();
    (this.#context ??= new AudioContext()).resume();
    [this.#pieces, this.duration, this.#pausedAt] = [[], 0, 0];
  }

  add(pcm, rate) {
    if (!pcm.length) return;
    if (this.#context.sampleRate !== rate) {
      // At any other rate each piece is resampled alone, and the joins click.
      this.#context.close();
      this.#context = new AudioContext({ sampleRate: rate });
    }
    const buffer = this.#context.createBuffer(1, pcm.length, rate);
    buffer.getChannelData(0).set(Float32Array.from(pcm, (sample) => sample / 32768));
    const piece = { buffer, start: this.duration };
    const isLate = !this.#pieces.length || this.time >= this.duration;
    this.#pieces.push(piece);
    this.duration += buffer.duration;
    if (this.isPlaying) isLate ? this.play(piece.start) : this.#schedule(piece, piece.start);
  }

  play(from = this.time) {
    this.pause();
    const { currentTime, sampleRate } = this.#context;
    this.#origin = Math.ceil((currentTime + 0.03 - from) * sampleRate) / sampleRate;
    this.isPlaying = true;
    for (const piece of this.#pieces) if (piece.start + piece.buffer.duration > from) this.#schedule(piece, from);
  }

  pause(at = this.time) {
    for (const source of this.#sources.splice(0)) source.stop();
    [this.#pausedAt, this.isPlaying] = [Math.max(0, at), false];
  }

  #schedule({ buffer, start }, from) {
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start(this.#origin + Math.max(start, from), Math.max(0, from - start));
    this.#sources.push(source);
  }
}
