// Makes the controls of token_view.py's HTML work. It needs no kernel, so the website has it too.
// Both draw the table of alternatives, and tests/test_python_and_javascript.py compares them.
/* exported wakeTokens */

function wakeTokens(root) {
  const [choices, panel] = ["fieldset", ".tl-alternatives"].map((one) => root.querySelector(one));
  const [slider, body] = ["input", "tbody"].map((one) => panel.querySelector(one));
  const [blankRow, othersRow] = [body.firstElementChild, body.lastElementChild];
  const replies = [...root.querySelectorAll(".tl-reply")];
  let chosen;

  const percent = (chance) => {
    const whole = Math.round(chance * 100);
    return whole < 1 ? "<1%" : whole > 99 ? ">99%" : `${whole}%`;
  };
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  // The share of each listed token, and then of the unlisted ones. Their own chances are not known,
  // so each is given the most that it can have, and one more gets what is left over.
  function atTemperature(listed, [unlisted, most], temperature) {
    if (temperature === 1) return [...listed, unlisted];
    const best = Math.max(...listed, most);
    if (!temperature) return [...listed, most].map((_, place, all) => Number(place === all.indexOf(best)));
    const weigh = (chance) => (chance / best) ** (1 / temperature);
    const count = most ? Math.floor(unlisted / most) : 0;
    const leftOver = Math.max(0, unlisted - count * most);
    const weights = [...listed.map(weigh), count * weigh(most) + weigh(leftOver)];
    return weights.map((weight) => weight / sum(weights));
  }

  function drawBars() {
    const [rows, unlisted] = [chosen.dataset.rows, chosen.dataset.unlisted].map((x) => JSON.parse(x));
    const listed = rows.map(([, chance]) => chance);
    const temperature = slider.valueAsNumber;
    const [chances, shares] = [1, temperature].map((one) => atTemperature(listed, unlisted, one));
    body.replaceChildren(...rows.map(([text, , wasWritten]) => {
      const row = blankRow.cloneNode(true);
      row.querySelector("code").textContent = text;
      row.querySelector("b").hidden = !wasWritten;
      return row;
    }), othersRow);
    for (const [place, row] of [...body.rows].entries()) {
      const [, own, heated] = row.cells;
      own.textContent = percent(chances[place]);
      heated.textContent = temperature ? percent(shares[place]) : `${shares[place] * 100}%`;
      own.style.setProperty("--share", `${chances[place] * 100}%`);
      heated.style.setProperty("--share", `${shares[place] * 100}%`);
    }
    panel.querySelector(".tl-heat").textContent = temperature.toFixed(1);
  }

  function choose(chip) {
    chosen = chip;
    for (const one of chip.parentElement.children) {
      one.tabIndex = one === chip ? 0 : -1;
      one.ariaSelected = one === chip;
    }
    drawBars();
  }

  function showReply() {
    const label = choices.querySelector("select").value;
    const ticked = [...choices.querySelectorAll("input:checked")].map((box) => box.value).sort();
    const shown = replies.find((reply) => {
      const [itsLabel, ...switches] = JSON.parse(reply.dataset.key);
      return itsLabel === label && JSON.stringify(switches.sort()) === JSON.stringify(ticked);
    });
    for (const reply of replies) reply.hidden = reply !== shown;
    root.querySelector(".tl-no-reply").hidden = Boolean(shown);
    const decides = shown?.querySelector(".tl-decides");
    panel.hidden = !decides;
    if (decides) choose(decides);
  }

  for (const chips of root.querySelectorAll(".tl-chips")) {
    chips.role = "listbox";
    chips.ariaOrientation = "horizontal";
    for (const chip of chips.children) Object.assign(chip, { role: "option", tabIndex: -1 });
    chips.addEventListener("focusin", ({ target }) => target !== chips && choose(target));
    chips.addEventListener("keydown", (event) => {
      const [before, after] = [chosen.previousElementSibling, chosen.nextElementSibling];
      const places = { ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after };
      Object.assign(places, { Home: chips.firstElementChild, End: chips.lastElementChild });
      if (!(event.key in places)) return;
      event.preventDefault();
      event.stopPropagation();
      places[event.key]?.focus();
    });
  }
  choices.addEventListener("change", showReply);
  slider.addEventListener("input", drawBars);
  choices.disabled = slider.disabled = false;
  showReply();
}
