// An audio worklet. It passes on the microphone's own samples, which MediaRecorder would compress.
registerProcessor("capture", class extends AudioWorkletProcessor {
  process([[samples]]) {
    if (samples) this.port.postMessage(samples.slice());
    return true;
  }
});
