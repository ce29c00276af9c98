// How Python is started on this site: for a notebook's kernel, and for a job of course/cells/site_jobs.py.

import { Overtaken, site, write } from "./drive.js";
import { openElsewhere, release, saveEverywhere, takeOver, thisTab } from "./tabs.js";

// For course/cells/on_site.py.
export { saveEverywhere };

const MOST_MINUTES = 5;
const MOST_TRIES = 3;

export async function fetched(path, options) {
  const response = await fetch(new URL(path, site), options);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

// The one file that is never taken from a cache unasked. It names the rest by their content.
export const catalogue = async () => (await fetched("catalogue.json", { cache: "no-cache" })).json();

export const loaderOf = (runtime) => new URL(`runtime/${runtime.python}pyodide.js`, site).href;

export function optionsFor(runtime, packages) {
  return {
    packages,
    lockFileContents: runtime.lock,
    stdLibURL: new URL(`runtime/${runtime.standardLibrary}`, site).href,
    packageBaseUrl: new URL("runtime/", site).href,
    env: {
      HOME: "/home/pyodide",
      PYTHONSTARTUP: runtime.startup,
      COURSE_SITE: site.href,
      COURSE_JOBS: import.meta.url,
      COURSE_TAB: thisTab,
      COURSE_WHEELS: JSON.stringify(runtime.wheels),
    },
  };
}

// `request` is JSON, and `file` goes with it. The job's changes are stored together, and a tab that has one of those
// files open lets go of it meanwhile. If that tab had more to save, the job runs again on that.
export async function runJob(request, file) {
  const borrowed = [];
  try {
    for (let tries = 1; ; tries++) {
      const { reply, changes } = await inWorker(request, file);
      for (const path of await openElsewhere()) {
        if (!changes.some((change) => change.path === path)) continue;
        if (!(await takeOver(path, { isBrief: true }))) return { problem: notLetGo(path, JSON.parse(request).language) };
        borrowed.push(path);
      }
      try {
        await write(changes);
        return reply;
      } catch (error) {
        if (!(error instanceof Overtaken) || tries === MOST_TRIES) throw error;
      }
    }
  } finally {
    borrowed.forEach(release);
  }
}

const notLetGo = (path, language) =>
  language === "ko"
    ? `${path} 파일을 연 탭이 응답하지 않거나 저장하지 못해서 아무것도 바꾸지 않았습니다. 그 탭을 확인하고 다시 하세요.`
    : `The tab that has ${path} open does not answer, or cannot save, so nothing has changed. Look at that tab, and try again.`;

function inWorker(request, file) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  let timer;
  return new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`no end after ${MOST_MINUTES} minutes`)), MOST_MINUTES * 60_000);
    worker.onmessage = ({ data }) => (data.failure ? reject(new Error(data.failure)) : resolve(data));
    worker.onerror = (event) => reject(new Error(event.message || "the site cannot be reached"));
    worker.postMessage({ request, file });
  }).finally(() => {
    clearTimeout(timer);
    worker.terminate();
  });
}
