// Starts JupyterLite: first the lesson and the settings, and then the links that tie it to the rest of the site.

import { language as storedLanguage, read, rememberLanguage, site } from "./drive.js";
import { guardFileActions } from "./file_actions.js";
import { startPythonEarly, tendKernel } from "./kernel.js";
import { bringUpToDate } from "./lessons.js";
import { catalogue, optionsFor } from "./python.js";
import { keepSaved } from "./saving.js";
import { catchUp, claim, release, takeOver, thisTab } from "./tabs.js";
import { noteVisit } from "./visits.js";

const LESSON = /(?:^|\/)([^/]+)\/\1\.ipynb$/;
const SECONDS_BEFORE_FORCE = 8;
const asked = new URLSearchParams(location.search);
const { pathname } = location;
const isFileList = pathname.startsWith(`${site.pathname}app/tree`);
// One spelling for each file, since it names the lock.
let path = (asked.get("path") ?? "").split("/").filter((part) => part && part !== ".").join("/");
let language = ["ko", "en"].find((code) => code === asked.get("lang"));
const say = (ko, en) => (language === "ko" ? ko : en);
const frontPage = () => new URL(`${language ?? "en"}/index.html`, site).href;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const message = make("div", { id: "course-message", role: "status" });
document.head.append(make("link", { rel: "stylesheet", href: new URL("static/notebook.css", site) }));

// No button gets the focus: a student who is still typing would press it.
function tell(text, ...buttons) {
  const home = make("a", { href: frontPage(), textContent: say("첫 페이지로", "To the front page") });
  message.replaceChildren(make("p", { textContent: text }), ...buttons, home);
  message.className = "";
  document.body.append(message);
}

function showLoading() {
  message.textContent = say("⏳ 여는 중입니다. 처음에는 조금 걸립니다…", "⏳ Opening. The first time takes a little while…");
  message.className = "loading";
  document.body.append(message);
}

const notify = (app, message, type = "default") =>
  app.commands.execute("apputils:notify", { message, type, options: { autoClose: false } });

// Ends when this tab is the writer: because the student asks, or comes back to it after closing the other.
function waitForTurn(reason) {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const { signal } = waiting;
    const settle = (isOurs) => {
      if (!isOurs) return;
      waiting.abort();
      resolve();
    };
    const button = (textContent, onclick) => make("button", { textContent, onclick });
    const offerForce = () =>
      tell(
        say(
          "다른 탭이 응답하지 않거나 저장하지 못하고 있습니다. 그 탭을 확인해 보세요. 그래도 여기서 열면, 그 탭에서 저장하지 못한 내용은 그 탭이 다시 동작할 때 첫 페이지의 ‘이전 버전’에 남습니다.",
          "The other tab does not answer, or cannot save. Have a look at it. If you open the file here anyway, what that tab has not saved goes to “Earlier versions” on the front page once it works again.",
        ),
        button(say("그래도 여기서 열기", "Open it here anyway"), () => claim(path, { steal: true }).then(settle)),
      );
    const ask = () => {
      tell(say("다른 탭의 내용을 저장하고 있습니다…", "Saving the other tab's work…"));
      setTimeout(() => signal.aborted || offerForce(), SECONDS_BEFORE_FORCE * 1000);
      takeOver(path, { signal }).then(settle);
    };
    tell(reason, button(say("이 탭에서 계속하기", "Continue in this tab"), ask));
    addEventListener("focus", () => claim(path).then(settle), { signal });
  });
}

async function start() {
  if (language) await rememberLanguage(language);
  language = await storedLanguage();
  showLoading();
  if (!navigator.serviceWorker || !navigator.locks) {
    return tell(
      say(
        "이 창에서는 노트북을 실행할 수 없습니다. 시크릿 창이 아닌 보통 창에서, https://로 시작하는 주소로 여세요.",
        "Notebooks cannot run in this window. Use an ordinary window, not a private one, and an address that begins https://.",
      ),
    );
  }
  // A forced reload goes round the worker through which Python reaches its files.
  const isBypassed = !navigator.serviceWorker.controller && (await navigator.serviceWorker.getRegistration())?.active;
  if (isBypassed && !sessionStorage.reloaded) {
    sessionStorage.reloaded = "yes";
    return location.reload();
  }
  delete sessionStorage.reloaded;
  const { lessons, runtime, liteVersion } = await catalogue();
  const lesson = Object.keys(lessons).find((id) => path === `${id}/${id}.ipynb`);
  if (!lesson && LESSON.test(path) && !(await read(path))) {
    return tell(say("이 레슨은 아직 이 사이트에 없습니다.", "That lesson is not on this site yet."));
  }
  if (!isFileList && !(await claim(path))) {
    const name = path.split("/").pop();
    document.title = name;
    await waitForTurn(
      say(
        `${name} 파일이 다른 탭에 열려 있습니다. 답이 서로 덮어쓰이지 않도록 한 번에 한 탭에서만 고칠 수 있습니다. 이 탭에서 계속하면 그 탭의 내용을 먼저 저장해서 가져옵니다.`,
        `${name} is open in another tab. Only one tab at a time can change it, so that no answer is overwritten. If you continue here, that tab's work is saved first, and comes with you.`,
      ),
    );
  }
  await catchUp();
  if (!isFileList && !lesson && !(await read(path))) {
    release(path);
    return tell(
      say(
        `${path} 파일이 없습니다. 이름이 바뀌었거나 지워졌으니 첫 페이지의 ‘내 파일 보기’에서 찾아보세요.`,
        `There is no ${path}. It has been renamed or deleted: look under “See my files” on the front page.`,
      ),
    );
  }
  const options = optionsFor(runtime, Object.keys(runtime.lock.packages));
  options.env.COURSE_LANGUAGE = language;
  const pyodideUrl = startPythonEarly({ runtime, liteVersion }, options, path.endsWith(".ipynb"));
  const waiting = () => tell(say("답은 그대로 두고 이 레슨의 새 판을 반영하고 있습니다…", "Bringing in this edition of the lesson, with your answers kept…"));
  const notes = lesson ? await bringUpToDate(lesson, language, lessons[lesson][language], waiting) : [];
  showLoading();
  // A bookmark must not change the language back.
  if (lesson) showAddress();
  navigator.storage?.persist?.();
  await import("../app/config-utils.js");
  configure(pyodideUrl, options);
  const app = await started();
  message.remove();
  guardFileActions(app, isFileList ? undefined : await becomeWriter(app, lesson), say);
  const notebook = app.shell.currentWidget;
  if (notebook?.sessionContext) tendKernel(app, notebook, lessons[path.split("/")[0]]?.[language].setUp, say);
  if (lesson) for (const event of ["keydown", "pointerdown"]) notebook.node.addEventListener(event, () => noteVisit(lesson), true);
  new BroadcastChannel(`update ${thisTab}`).onmessage = ({ data }) => reopen(app, data).catch(console.warn);
  followLinks(app);
  addWayHome();
  for (const note of [...notes, sessionStorage.note].filter(Boolean)) notify(app, note);
  delete sessionStorage.note;
  if (asked.has("cell")) await goTo(app, asked.get("cell"));
}

// For `agentlib.update`. Opening a lesson is what brings it up to date.
async function reopen(app, wanted) {
  if (!LESSON.test(path)) {
    const note = say(
      "이름을 바꾼 노트북이나 사본에는 새 판을 반영하지 않습니다. 레슨 폴더와 이름이 같은 노트북에서 실행하세요.",
      "A renamed notebook or a copy is not updated. Run this in the notebook that has its lesson's name.",
    );
    return notify(app, note, "warning");
  }
  const { context } = app.shell.currentWidget;
  await until(() => context.sessionContext.session?.kernel?.status !== "busy");
  await context.save();
  await rememberLanguage((language = wanted));
  sessionStorage.note = say(
    "답은 그대로 두고 최신 판으로 다시 열었습니다. 셀을 위에서부터 다시 실행하세요.",
    "Reopened in the newest edition, with your answers kept. Run the cells again from the top.",
  );
  location.reload();
}

function showAddress() {
  const query = new URLSearchParams({ path, ...(asked.has("factory") && { factory: asked.get("factory") }) });
  history.replaceState(null, "", `${pathname}?${String(query).replaceAll("%2F", "/").replaceAll("+", "%20")}${location.hash}`);
}

async function becomeWriter(app, lesson) {
  const widget = await until(() => app.shell.currentWidget?.context && app.shell.currentWidget);
  await widget.context.ready;
  widget.context.pathChanged.connect((_, renamed) => {
    path = renamed;
    showAddress();
    if (lesson && path !== `${lesson}/${lesson}.ipynb`) {
      const note = say(
        `진도와 제출에는 ${lesson}.ipynb 파일만 쓰입니다. 제출하기 전에 이름을 되돌리세요.`,
        `Only ${lesson}.ipynb counts for progress and hand-in. Give it that name again before handing in.`,
      );
      notify(app, note, "warning");
    }
  });
  // It ends by writing an address that only a real Jupyter server knows.
  app.commands.commandExecuted.connect((_, { id, result }) => id === "application:rename" && result.then(showAddress));
  const keptCopy = () =>
    notify(app, say("다른 곳에서 저장한 내용이 있어 첫 페이지의 ‘이전 버전’에 남겼습니다.", "A version that was saved elsewhere is kept under “Earlier versions” on the front page."), "warning");
  return keepSaved(app, widget, { state: savedSign(app), keptCopy, stopped: (how) => stepAside(app, widget, how) });
}

function savedSign(app) {
  const sign = make("a", { id: "course-saved", href: `${frontPage()}#work` });
  const texts = {
    saved: say("✓ 이 브라우저에 저장됨", "✓ Saved in this browser"),
    saving: say("저장하는 중…", "Saving…"),
    failed: say("⚠ 저장되지 않음", "⚠ Not saved"),
  };
  const advice = say(
    "저장하지 못했습니다. 이 탭을 닫지 말고, 파일 메뉴의 다운로드로 받아 둔 뒤 저장 공간을 비우세요.",
    "Your work could not be saved. Keep this tab open, choose File → Download, and free some space.",
  );
  let warning;
  // A phone has no room beside the menus.
  const narrow = matchMedia("(max-width: 760px)");
  narrow.onchange = () => (narrow.matches ? document.body : app.shell.node.querySelector("#menu-panel")).append(sign);
  narrow.onchange();
  return (state) => {
    if (state === sign.className) return;
    Object.assign(sign, { className: state, textContent: texts[state] });
    warning?.then((id) => app.commands.execute("apputils:dismiss-notification", { id }));
    warning = state === "failed" ? notify(app, advice, "error") : undefined;
  };
}

async function stepAside(app, widget, { isBrief, copy, isClosed }) {
  document.body.classList.add("course-stopped");
  if (isClosed) return tell(say("이 파일을 닫았습니다.", "This file has been closed."));
  widget.context.sessionContext.shutdown().catch(console.warn);
  if (isBrief) {
    tell(say("여기서 쓴 내용은 저장했습니다. 다른 탭에서 가져오는 내용을 합친 뒤 다시 엽니다…", "Your work is saved. This reopens once another tab has brought its changes in…"));
    await claim(path, {});
    sessionStorage.note = say(
      "다른 탭에서 가져온 내용을 반영해 다시 열었습니다. 셀을 위에서부터 다시 실행하세요.",
      "Reopened with what another tab brought in. Run the cells again from the top.",
    );
  } else {
    const kept = copy
      ? say("여기서 저장하지 못한 내용은 첫 페이지의 ‘이전 버전’에 남겼습니다.", "What was not yet saved here is under “Earlier versions” on the front page.")
      : say("여기서 쓴 내용은 모두 저장했습니다.", "All that you wrote here was saved.");
    await waitForTurn(say("이 파일은 이제 다른 탭에 열려 있습니다. ", "This file is now open in another tab. ") + kept);
  }
  location.reload();
}

// JupyterLite has written its settings into the page, and has yet to read them.
function configure(pyodideUrl, loadPyodideOptions) {
  const script = document.getElementById("jupyter-config-data");
  const config = JSON.parse(script.textContent);
  config.settingsOverrides["@jupyterlab/translation-extension:plugin"] = { locale: say("ko_KR", "en") };
  config.litePluginSettings = {
    "@jupyterlite/pyodide-kernel-extension:kernel": { pyodideUrl, disablePyPIFallback: true, loadPyodideOptions },
  };
  script.textContent = JSON.stringify(config);
}

async function until(find) {
  while (!find()) await new Promise((resolve) => setTimeout(resolve, 25));
  return find();
}

async function started() {
  const app = await until(() => window.jupyterapp);
  await app.restored;
  return app;
}

async function addWayHome() {
  document.body.append(make("a", { id: "course-home", href: frontPage(), textContent: say("← 강좌", "← Course") }));
  const logo = await until(() => document.getElementById("jp-NotebookLogo"));
  document.head.append(make("link", { rel: "icon", href: new URL("static/icon.svg", site) }));
  logo.replaceChildren(make("img", { src: new URL("static/icon.svg", site), width: 26, alt: "" }), say("강좌", "Course"));
  Object.assign(logo, { href: frontPage(), target: "_self" });
  logo.style.cssText = "display:flex;gap:6px;align-items:center;flex:none;padding:0 8px;color:var(--jp-content-link-color)";
}

// A lesson that has not been opened yet is not on the drive, so JupyterLite could not follow a link to it.
function followLinks(app) {
  addEventListener(
    "click",
    async (event) => {
      const link = event.target.closest?.("a[href]");
      const path = link && pathOf(link);
      const isOurs = link && (LESSON.test(path) || link.href.startsWith(frontPage()));
      if (!isOurs) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      const address = path ? `../notebooks/index.html?path=${encodeURIComponent(path)}` : link.href;
      if (event.ctrlKey || event.metaKey) return open(address);
      await app.shell.currentWidget?.context?.save();
      location.assign(address);
    },
    true,
  );
}

function pathOf({ dataset, href }) {
  const files = new URL("app/files/", site).href;
  if (dataset.commandlinkerArgs) return JSON.parse(dataset.commandlinkerArgs).path ?? "";
  return href.startsWith(files) ? decodeURIComponent(href.slice(files.length).split("#")[0]) : "";
}

async function goTo(app, id) {
  const panel = await until(() => app.shell.currentWidget);
  await panel.revealed;
  const index = panel.content.widgets.findIndex((cell) => cell.model.id === id);
  if (index > 0) await panel.content.scrollToItem((panel.content.activeCellIndex = index) - 1, "start");
}

// A page that comes back from the browser's history has missed what other tabs did.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

start().catch((error) => {
  if (!window.jupyterapp) release(path);
  tell(
    say(
      `레슨을 열지 못했습니다(${error.message}). 과제는 그대로 있습니다. 인터넷 연결과 저장 공간을 확인하고 페이지를 새로 고치세요.`,
      `The lesson could not be opened (${error.message}). Your work is as it was. Check your connection and free space, and reload the page.`,
    ),
  );
});
