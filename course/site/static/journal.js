// What a page had not stored when it was left. A browser may drop an IndexedDB write that a closing page has begun,
// but localStorage is written at once.

import { STORAGE, storeLate } from "./drive.js";

const PREFIX = `${STORAGE} unsaved in `;
const OURS = PREFIX + Math.random();

// `follows` has the times of the stored versions that `file` was made from. One that is not `isWriter` becomes a copy.
export function noteUnsaved(file, follows, isWriter) {
  try {
    localStorage[OURS] = JSON.stringify({ file, follows, isWriter });
  } catch (error) {
    if (!file.content.cells) throw error;
    // There is room for a few MB. The stored version, with its outputs, will be kept as a copy.
    const cells = file.content.cells.map((cell) => (cell.outputs ? { ...cell, outputs: [], execution_count: null } : cell));
    localStorage[OURS] = JSON.stringify({ file: { ...file, content: { ...file.content, cells } }, follows: [], isWriter });
  }
}

export const forgetUnsaved = () => localStorage.removeItem(OURS);

// Stores what other pages left, but for the paths in `open`. A worker has no localStorage.
export async function storeUnsaved(open) {
  for (const key of Object.keys(globalThis.localStorage ?? {}).filter((key) => key.startsWith(PREFIX))) {
    const noted = localStorage[key];
    try {
      const left = noted && JSON.parse(noted);
      if (!left || open.includes(left.file.path)) continue;
      await storeLate(left);
      if (localStorage[key] === noted) localStorage.removeItem(key);
    } catch (error) {
      // It stays for the next time. A full disk must not keep a student from the rest of their work.
      console.warn(error);
    }
  }
}
