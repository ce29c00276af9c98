// When each lesson was last worked on. A file's own time cannot tell, since an import or a new edition changes it too.

import { STORAGE } from "./drive.js";

const KEY = `${STORAGE} visits`;

export const visits = () => JSON.parse(localStorage[KEY] ?? "{}");
export const noteVisit = (lesson) => (localStorage[KEY] = JSON.stringify({ ...visits(), [lesson]: Date.now() }));
export const forgetVisits = () => localStorage.removeItem(KEY);
