// Turns the pages of each drawing. All that it puts on the page was escaped by drawing.py.
(() => {
  const MOVES = { ArrowRight: 1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
  if (!window.agentlibStepKeys) {
    window.agentlibStepKeys = true;
    // On the window, and capturing, to be ahead of JupyterLab's command mode. Other keys stay JupyterLab's.
    window.addEventListener("keydown", event => {
      const player = event.target.closest?.(".agentlib-steps");
      if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
      if (player?.move && event.key in MOVES) {
        player.move(MOVES[event.key]);
        event.preventDefault();
        event.stopPropagation();
      } else if (player ? /^(Enter| |ArrowUp|ArrowDown)$/.test(event.key)
          : /^(Enter| )$/.test(event.key) && event.target.matches?.(".agentlib-fold > summary")) {
        event.stopPropagation();
      }
    }, true);
  }

  for (const player of document.querySelectorAll(".agentlib-steps")) {
    const stored = player.querySelector("script"), plain = player.querySelector(".plain");
    if (!stored || !plain) continue;
    const { words, code, pieces, steps } = JSON.parse(stored.textContent);
    const line = text => text === null ? '<div class="gap"></div>'
      : `<div style="--indent:${text.search(/\S|$/)}ch">${text.trim() || " "}</div>`;
    plain.outerHTML = `<div class="bar"><button type="button">${words.back}</button><button type="button">${words.next}</button>
      <input type="range" min="1" max="${steps.length}" aria-label="${words.step}"><span class="count"></span></div>
      <div class="says" aria-live="polite"></div>
      <div class="panes"><div class="left"><div class="listing" tabindex="0" role="group" aria-label="${words.code}">${code.map(line).join("")}</div>
      <div class="talk"></div><div class="out"><div class="title">${words.printed}</div><div class="printed"></div></div></div>
      <div class="state"></div></div>
      <div class="legend"><span class="new">${words.changed}</span> <span>${words.waiting}</span> <span class="keys">${words.keys}</span></div>`;
    const part = name => player.querySelector("." + name), joined = numbers => numbers.map(n => pieces[n]).join("");
    const [back, next] = player.querySelectorAll("button"), slider = player.querySelector("input");
    const listing = part("listing"), panes = part("panes"), rows = [...listing.children];
    const widest = layout => Math.max(...steps.map(step => step[layout][0]));
    // Room for most lines. The longest few may wrap.
    const lengths = code.map(text => text?.length ?? 0).sort((a, b) => a - b);
    const codeWidth = Math.max(280, Math.min(520, 30 + 7.6 * lengths[Math.floor(0.8 * (lengths.length - 1))]));
    let at = 0, layout = "wide", width = 0;
    player.tabIndex = -1;
    part("out").hidden = !steps.some(step => step.printed);

    const reveal = (pane, item) => {
      if (!item) return;
      const top = item.offsetTop - pane.scrollTop, margin = Math.min(36, pane.clientHeight / 4);
      if (top < margin || top + item.offsetHeight > pane.clientHeight - margin)
        pane.scrollTop = item.offsetTop - Math.max(pane.clientHeight - item.offsetHeight, 0) / 2;
    };
    const draw = () => {
      const step = steps[at];
      slider.value = at + 1;
      part("count").textContent = `${at + 1} / ${steps.length}`;
      // Not `disabled`, which would drop the keyboard's focus.
      back.setAttribute("aria-disabled", at === 0);
      next.setAttribute("aria-disabled", at === steps.length - 1);
      player.dataset.kind = step.kind;
      part("says").innerHTML = `<span>${step.says}</span>`;
      rows.forEach((row, index) => {
        row.classList.toggle("at", step.at.includes(index));
        row.classList.toggle("from", step.from.includes(index));
      });
      part("state").innerHTML = joined(step[layout][1]);
      part("talk").innerHTML = joined(step.talk);
      part("printed").innerHTML = steps.slice(0, at).map(earlier => earlier.printed).join("")
        + (step.printed && `<span class="new">${step.printed}</span>`);
      for (const pane of player.querySelectorAll(".cards, .printed")) pane.scrollTop = pane.scrollHeight;
      reveal(listing, rows[step.at[0]]);
      // It never shrinks, so the page does not jump under the pointer.
      panes.style.minHeight = panes.offsetHeight + "px";
    };
    player.move = by => {
      at = Math.max(0, Math.min(steps.length - 1, at + by));
      draw();
    };
    back.onclick = () => player.move(-1);
    next.onclick = () => player.move(1);
    slider.oninput = () => player.move(slider.value - 1 - at);
    // Safari gives a button no focus, and JupyterLab takes it for the cell.
    player.onclick = event => {
      if (!player.contains(document.activeElement) && !String(getSelection()))
        (event.target.closest("button, input") ?? player).focus({ preventScroll: true });
    };
    new ResizeObserver(() => {
      if (!panes.clientWidth || panes.clientWidth === width) return;
      width = panes.clientWidth;
      const fits = room => room >= 0.92 * widest("wide");
      // Arrows read best from left to right, so short code makes way by standing above them.
      const makesWay = !fits(width - codeWidth - 14) && fits(width) && code.length <= 14 && !steps.some(step => step.talk.length);
      const isBeside = width >= 600 && !makesWay, room = isBeside ? width - codeWidth - 14 : width;
      layout = fits(room) ? "wide" : "narrow";
      const stateWidth = Math.min(widest(layout), Math.max(room, 300));
      panes.style.gridTemplateColumns = isBeside ? `minmax(0,1fr) ${stateWidth}px` : "minmax(0,1fr)";
      panes.classList.toggle("stacked", !isBeside);
      panes.classList.toggle("phone", width < 600);
      panes.style.minHeight = "";
      requestAnimationFrame(draw);
    }).observe(player);
    draw();
  }
})();
