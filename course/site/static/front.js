// The front page: the marks on the map, the button that goes on, and the work as one file.

import { bytesOf, copies, jsonOf, read, readFiles, rememberLanguage } from "./drive.js";
import { runJob } from "./python.js";
import { catchUp, saveEverywhere } from "./tabs.js";
import { forgetVisits, visits } from "./visits.js";

const language = document.documentElement.lang;
const say = (ko, en) => (language === "ko" ? ko : en);
const element = (id) => document.getElementById(id);
const STATES = {
  passed: ["✓", say("통과", "passed")],
  written: ["✎", say("작성함", "written")],
  failed: ["✗", say("틀림", "failed")],
  not_attempted: ["○", say("안 풂", "not attempted")],
};

// These two follow outcome_on_screen and progress_on_screen, which Python would take seconds to start for.
function outcomeOf(cell) {
  const outcomes = (cell?.outputs ?? []).map(
    (output) => output.metadata?.course?.outcome ?? { error: "failed", stream: "passed" }[output.output_type],
  );
  const isSilent = cell?.execution_count && !outcomes.length && String(cell.source).includes("assert");
  return outcomes.findLast((outcome) => outcome in STATES) ?? (isSilent ? "passed" : "not_attempted");
}

function stateOf(mark, cells) {
  const find = (id) => cells.findLast((cell) => (cell.metadata?.nbgrader?.grade_id ?? cell.id) === id);
  const seen = new Set(JSON.parse(mark.dataset.tests).map((test) => outcomeOf(find(test))));
  if (seen.size) return seen.size === 1 ? [...seen][0] : "failed";
  const answer = [find(mark.dataset.exercise)?.source ?? ""].flat().join("").trim();
  return answer && answer !== element("map").dataset.stub ? "written" : "not_attempted";
}

async function progressIn(row) {
  const { lesson } = row.dataset;
  const cells = jsonOf(await read(`${lesson}/${lesson}.ipynb`))?.cells ?? [];
  const marks = [...row.querySelectorAll("[data-exercise]")];
  for (const mark of marks) {
    mark.className = stateOf(mark, cells);
    mark.textContent = STATES[mark.className][0];
    mark.ariaLabel = `${mark.title}: ${STATES[mark.className][1]}`;
  }
  const left = marks.filter((mark) => !["passed", "written"].includes(mark.className));
  const code = cells.filter((cell) => cell.cell_type === "code" && String(cell.source).trim());
  const lastRun = code.findLastIndex((cell) => cell.execution_count);
  const started = left.length < marks.length || lastRun >= 0;
  // A lesson without exercises is finished by running it to its end.
  const nextCell = marks.length ? left[0]?.dataset.exercise : started && code[lastRun + 1]?.id;
  return { row, total: marks.length, left, started, nextCell, visited: visits()[lesson] ?? 0 };
}

async function showProgress() {
  const lessons = await Promise.all([...document.querySelectorAll("[data-lesson]")].map(progressIn));
  // With no visit to go by, it is the furthest.
  const latest = lessons.filter(({ started }) => started).sort((a, b) => a.visited - b.visited).at(-1);
  if (!latest) return;
  const onwards = [...lessons.slice(lessons.indexOf(latest)), ...lessons.filter(({ total }) => total)];
  const next = onwards.find(({ nextCell }) => nextCell) ?? latest;
  for (const { row } of lessons) row.classList.toggle("next", row === next.row);
  const link = next.row.querySelector(".open");
  element("begin").href = link.href + (next.started && next.nextCell ? `&cell=${encodeURIComponent(next.nextCell)}` : "");
  element("begin").textContent = say("이어서 하기: ", "Go on: ") + link.textContent;
  const total = lessons.reduce((sum, lesson) => sum + lesson.total, 0);
  const done = total - lessons.reduce((sum, lesson) => sum + lesson.left.length, 0);
  element("so-far").textContent = say(
    `문제 ${total}개 가운데 ${done}개를 마쳤습니다.`,
    `You have finished ${done} of ${total} exercises.`,
  );
}

// As History.first_tries has them. What is due takes the scheduler, and so Python.
async function firstTries() {
  const files = (await readFiles("practice-history")).filter(({ path }) => /^[^/]+\/[0-9a-f]{32}[^/]*\.jsonl$/.test(path));
  const lines = files.flatMap((file) => new TextDecoder().decode(bytesOf(file)).split("\n"));
  const tries = lines
    .map((content) => jsonOf({ content }))
    .filter((line) => ["passed", "missed", "gave_up"].includes(line?.event) && Date.parse(line.at))
    // A Date drops the microseconds.
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || (a.at < b.at ? 1 : -1));
  return [...new Map(tries.map((line) => [`${line.family}/${line.seed}`, line])).values()];
}

async function showPractice() {
  if (!element("practised")) return;
  const tries = await firstTries();
  const right = (some) => some.filter(({ event }) => event === "passed").length;
  for (const row of document.querySelectorAll("[data-lesson]")) {
    const own = tries.filter(({ lesson }) => lesson === row.dataset.lesson);
    row.querySelector(".practised").textContent = own.length ? `${say("연습", "Practice")} ${right(own)}/${own.length}` : "";
  }
  const words = say(`지금까지 ${tries.length}문제 가운데 ${right(tries)}문제를 첫 시도에 맞혔습니다.`, `${right(tries)} of ${tries.length} right at the first try.`);
  element("practised").textContent = tries.length ? words : "";
}

function enableButtons(enabled) {
  for (const button of document.querySelectorAll("#work button")) button.disabled = !enabled;
}

async function busy(task) {
  enableButtons(false);
  element("said").textContent = say("⏳ 잠시 기다려 주세요…", "⏳ One moment…");
  element("said").textContent = await task().catch((error) =>
    say(
      `⚠ 하지 못했습니다(${error.message}). 바뀐 것은 없습니다. 인터넷 연결과 저장 공간을 확인하고 다시 해 보세요.`,
      `⚠ That failed (${error.message}), and nothing has changed. Check your connection and free space, and try again.`,
    ),
  );
  enableButtons(true);
}

async function takeOut() {
  if ((await readFiles()).every(({ path }) => path.startsWith("."))) {
    return say("이 브라우저에는 아직 과제가 없습니다.", "There is no work in this browser yet.");
  }
  const unsaved = (await saveEverywhere()).filter(({ isSaved }) => !isSaved).map(({ path }) => path).join(", ");
  const { made, problem } = await runJob(JSON.stringify({ job: "pack", language }));
  if (problem) return `⚠ ${problem}`;
  const href = URL.createObjectURL(new Blob([made], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: "my-work.zip" }).click();
  if (unsaved) {
    return say(
      `⚠ my-work.zip 파일을 내려받았지만 ${unsaved}의 마지막 변경은 빠졌을 수 있습니다. 그 파일을 연 탭을 확인하고 다시 내려받으세요.`,
      `⚠ Downloaded as my-work.zip, but it may lack the last changes to ${unsaved}. Look at the tab that has it open, and download again.`,
    );
  }
  return say("my-work.zip 파일을 내려받았습니다. 안전한 곳에 보관하세요.", "Downloaded as my-work.zip. Keep it somewhere safe.");
}

async function bringIn(file) {
  await saveEverywhere();
  const { lines, problem } = await runJob(JSON.stringify({ job: "restore", language, name: file.name }), file);
  if (!problem && file.name.endsWith(".zip")) forgetVisits();
  await refresh();
  return problem ? `⚠ ${problem}` : lines.join("\n");
}

async function showCopies() {
  const paths = await copies();
  // A click that also brings the focus back must find its button still there.
  if (element("copies").dataset.paths === String(paths)) return;
  element("copies").dataset.paths = paths;
  element("copies").hidden = !paths.length;
  element("copies").querySelector("ul").replaceChildren(...paths.map(rowFor));
}

function rowFor(path) {
  const row = element("copy").content.cloneNode(true);
  const [, folder, ...rest] = path.split("/");
  const name = rest.at(-1) ?? folder;
  row.querySelector("span").textContent = folder.replace(/^([\d-]+)_(\d+)-(\d+)-(\d+).*/, "$1 $2:$3:$4");
  Object.assign(row.querySelector("a"), { textContent: name, href: `../app/notebooks/index.html?path=${encodeURIComponent(path)}` });
  const button = row.querySelector("button");
  button.disabled = element("bring-in").disabled;
  button.onclick = () => busy(async () => bringIn(new File([bytesOf(await read(path))], name)));
  if (rest.length !== 2 || name !== `${rest[0]}.ipynb`) button.remove();
  return row;
}

const refresh = () => catchUp().then(() => Promise.all([showProgress(), showPractice(), showCopies()]));

element("take-out").onclick = () => busy(takeOut);
element("bring-in").onclick = () => element("chosen").click();
element("chosen").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) busy(() => bringIn(file)).then(() => (target.value = ""));
};
// They come disabled, since a click before this script has loaded would do nothing.
enableButtons(true);
element("other-language").onclick = async (event) => {
  event.preventDefault();
  await rememberLanguage(event.target.lang).finally(() => location.assign(event.target.href));
};
// The Back button shows the page as it was left.
addEventListener("pageshow", refresh);
addEventListener("focus", refresh);
refresh();
