// Buzzers, heard through the browser.

/** @typedef {import("./link.js").Tone} Tone */

const LOUDNESS = 0.04;
/** Tones arrive in bunches, and are played this much later to keep their rhythm. */
const DELAY_S = 0.06;
const MAX_DELAY_S = 0.25;
const MAX_HERTZ = 20000;

// Opening it takes a while, which during a press would make that a long one.
const context = new AudioContext();
const master = new GainNode(context, { gain: 0 });
master.connect(context.destination);

// A browser allows sound only after a click or a key.
for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => context.resume());

/** @param {boolean} isAudible */
export function setAudible(isAudible) {
  master.gain.value = isAudible ? LOUDNESS : 0;
}

/** One board's buzzers. */
export function speaker() {
  /** @type {Map<string, { wave: OscillatorNode, gate: GainNode }>} */
  const voices = new Map();
  let [played, offset, last] = [Infinity, 0, 0];
  return {
    /**
     * @param {Tone[]} tones
     * @param {number} speed
     */
    play(tones, speed) {
      for (const [number, at, part, hertz] of tones) {
        if (number <= played || !navigator.userActivation.hasBeenActive) continue;
        let voice = voices.get(part);
        if (!voice) {
          const wave = new OscillatorNode(context, { type: "square" });
          voices.set(part, (voice = { wave, gate: new GainNode(context, { gain: 0 }) }));
          wave.connect(voice.gate).connect(master);
          wave.start();
        }
        const due = at / 1000 / speed;
        const delay = due + offset - context.currentTime;
        if (delay < 0 || delay > MAX_DELAY_S) offset = context.currentTime + DELAY_S - due;
        last = Math.max(last, due + offset);
        if (hertz > 0) voice.wave.frequency.setValueAtTime(Math.min(hertz, MAX_HERTZ), last);
        voice.gate.gain.setValueAtTime(Number(hertz > 0 && hertz < MAX_HERTZ), last);
      }
      played = tones.at(-1)?.[0] ?? 0;
    },
    close: () => voices.forEach(({ wave }) => wave.stop()),
  };
}
