// One tab at a time writes a file: the one that holds its Web Lock. The others ask it to save, or to let go.

import { STORAGE } from "./drive.js";
import { storeUnsaved } from "./journal.js";

// Long enough for a tab that is closing or reloading to let go.
const MOMENT = 1500;
const PATIENCE = 20_000;
const channel = new BroadcastChannel(STORAGE);
// By path: {release, clientId}.
const held = new Map();
let writer;

export const thisTab = String(Math.random());

// `open` is this tab's document: {path, save(), handOver(isBrief)}.
export const answerFor = (open) => (writer = open);

const pathsOf = (locks) => locks.filter(({ name }) => name.startsWith(STORAGE)).map(({ name }) => name.slice(STORAGE.length));
const lockOn = async (path) => (await navigator.locks.query()).held.find(({ name }) => name === STORAGE + path);

export const openElsewhere = async () => pathsOf((await navigator.locks.query()).held).filter((path) => !held.has(path));

// Before the stored work is read or changed: takes in what tabs that have closed could not store.
export const catchUp = async () => storeUnsaved([...(await openElsewhere()), writer?.path]);

export const holds = (path) => held.has(path);

// A tab that wakes up may not have heard yet that its lock was taken.
export const stillHolds = async (path) => held.has(path) && (await lockOn(path))?.clientId === held.get(path)?.clientId;

// Whether this tab now holds it. `options` are those of a Web Lock.
export function claim(path, options = { signal: AbortSignal.timeout(MOMENT) }) {
  if (held.has(path)) return Promise.resolve(true);
  return new Promise((resolve) => {
    let mine;
    const hold = async () => {
      const { clientId } = await lockOn(path);
      await new Promise((release) => {
        held.set(path, (mine = { release, clientId }));
        resolve(true);
      });
    };
    navigator.locks.request(STORAGE + path, options, hold).catch(() => {
      resolve(false);
      // Taken by force. The save finds that out, and keeps a copy instead.
      if (mine && held.get(path) === mine && held.delete(path) && writer?.path === path) writer.save().catch(console.warn);
    });
  });
}

export function release(path) {
  held.get(path)?.release();
  held.delete(path);
}

// The holder saves first. After a brief turn it opens the file again by itself.
export async function takeOver(path, { isBrief = false, signal = AbortSignal.timeout(PATIENCE) } = {}) {
  const claiming = claim(path, { signal });
  // Again and again, since the holder may still be loading.
  const asking = setInterval(() => channel.postMessage({ wanted: path, isBrief }), 300);
  return claiming.finally(() => clearInterval(asking));
}

// Returns {path, tab, isSaved} for each file that is open elsewhere. A tab that does not answer has not saved.
export async function saveEverywhere() {
  const round = Math.random();
  const answers = new Map();
  const listen = ({ data }) => data.answers === round && answers.set(data.path, data);
  const asked = await openElsewhere();
  channel.addEventListener("message", listen);
  channel.postMessage({ save: round });
  const deadline = Date.now() + PATIENCE;
  let silent = asked;
  while (silent.length && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    silent = (await openElsewhere()).filter((path) => asked.includes(path) && !answers.has(path));
  }
  channel.removeEventListener("message", listen);
  await catchUp();
  return [...answers.values(), ...silent.map((path) => ({ path, tab: "", isSaved: false }))];
}

channel.addEventListener("message", async ({ data }) => {
  if (data.save) {
    for (const path of [...held.keys()]) {
      const isSaved = writer?.path !== path || (await writer.save().then(() => true, () => false));
      channel.postMessage({ answers: data.save, path, tab: thisTab, isSaved });
    }
  } else if (data.wanted && data.wanted === writer?.path) {
    // A tab that was asleep hears requests that have since been given up.
    if (pathsOf((await navigator.locks.query()).pending).includes(data.wanted)) writer?.handOver(data.isBrief);
  }
});
