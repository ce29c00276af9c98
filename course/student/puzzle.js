// Makes the rows of each puzzle movable. It needs no kernel, and puts code on the page only as text.
(() => {
  const MOVES = { ArrowUp: -1, ArrowDown: 1 };
  if (!window.agentlibPuzzleKeys) {
    window.agentlibPuzzleKeys = true;
    // On the window, and capturing, to be ahead of JupyterLab's command mode. Other keys stay JupyterLab's.
    window.addEventListener("keydown", event => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
      const row = event.target.closest?.(".agentlib-puzzle li");
      if (row?.move && event.key in MOVES) {
        row.move(MOVES[event.key]);
        event.target.scrollIntoView({ block: "nearest" });
        event.preventDefault();
        event.stopPropagation();
      } else if (/^(Enter| )$/.test(event.key) && event.target.matches?.(".agentlib-puzzle button, .agentlib-fold > summary")) {
        event.stopPropagation();
      }
    }, true);
  }

  const add = (parent, tag, className, textContent = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));

  for (const puzzle of document.querySelectorAll(".agentlib-puzzle")) {
    const stored = puzzle.querySelector("script"), list = puzzle.querySelector("ol:not(.rows)");
    if (!stored || !list) continue;
    const { words, order } = JSON.parse(stored.textContent);
    const rows = () => [...list.children], texts = rows().map(row => row.textContent);
    list.className = "rows";
    list.before(add(puzzle, "div", "how", words.how));
    const check = add(puzzle, "button", "check", words.check), says = add(puzzle, "div", "says");
    says.setAttribute("aria-live", "polite");
    const renumber = () => rows().forEach((row, index) => {
      row.firstChild.textContent = index + 1;
      row.classList.remove("right", "wrong");
    });

    rows().forEach((row, index) => {
      row.replaceChildren();
      row.text = texts[index];
      const grip = add(row, "span", "grip"), code = add(row, "div", "code");
      for (const line of row.text.split("\n"))
        add(code, "div", "", line.trim() || " ").style.setProperty("--indent", `${line.search(/\S|$/)}ch`);
      // The neighbour is what moves, so the row keeps the focus and the pointer.
      row.move = by => {
        const other = by < 0 ? row.previousElementSibling : row.nextElementSibling;
        if (!other) return;
        by < 0 ? row.after(other) : row.before(other);
        renumber();
        says.textContent = words.moved.replace("#", rows().indexOf(row) + 1);
      };
      for (const [name, sign, by] of [["up", "▲", -1], ["down", "▼", 1]]) {
        const button = add(row, "button", name, sign);
        button.setAttribute("aria-label", `${words[name]}: ${row.text.trim().split("\n")[0]}`);
        button.onclick = () => {
          row.move(by);
          button.focus({ preventScroll: true });
        };
      }
      row.onpointerdown = event => {
        // A finger drags only by the number, so that the page can still be scrolled.
        if (event.button || event.target.closest("button") || (event.pointerType === "touch" && event.target !== grip)) return;
        row.setPointerCapture(event.pointerId);
        row.classList.add("held");
      };
      row.onpointermove = event => {
        if (!row.classList.contains("held")) return;
        const middle = other => other.getBoundingClientRect().top + other.offsetHeight / 2;
        while (row.previousElementSibling && event.clientY < middle(row.previousElementSibling)) row.move(-1);
        while (row.nextElementSibling && event.clientY > middle(row.nextElementSibling)) row.move(1);
      };
      row.onlostpointercapture = event => event.target === row && row.classList.remove("held");
    });
    renumber();

    check.onclick = () => {
      const wrong = rows().findIndex((row, index) => row.text !== texts[order[index]]);
      rows().forEach((row, index) => {
        row.classList.toggle("right", wrong < 0 || index < wrong);
        row.classList.toggle("wrong", index === wrong);
      });
      says.textContent = wrong < 0 ? words.right : words.differs.replace("#", wrong + 1);
    };
  }
})();
