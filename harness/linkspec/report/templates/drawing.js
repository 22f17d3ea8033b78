// Draws the pictures of a case: its GOT over time, its memory maps and its bytes.
// Names are inserted only as text nodes, so they cannot inject markup.
"use strict";

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

function drawHistory([times, slots, bindings]) {
  const tone = (held) =>
    held === "lazy" || held === "zero" ? held : /^an? .*address in /.test(held) ? "stray" : "bound";
  const head = make("tr", "", ...["Slot", ...times].map((time) => make("th", "", time)));
  const rows = slots.map(([module, name, relocation, holds]) =>
    make("tr", "", make("th", "", name, make("small", "", `${relocation} in ${module}`)),
      ...holds.map((held) => make("td", "", held && make("span", `chip ${tone(held)}`, held)))));
  const table = make("table", "history", make("thead", "", head), make("tbody", "", ...rows));
  const visits = bindings.length ? `The lazy resolver bound, in order: ${bindings.join(", ")}.` : "";
  return make("div", "scroll", table, make("p", "dim", visits));
}

// Each segment is a card with its own scale, as one may be a thousand times the size of the next.
function drawMap([file, segments, contents, pages]) {
  const range = ([start, size, label]) => ({ start: BigInt(start), end: BigInt(start) + BigInt(size), label });
  const hex = (number) => `0x${number.toString(16)}`;
  const cards = segments.map(range).map((segment) => {
    const share = (bytes) => Number((bytes * 1000n) / (segment.end - segment.start || 1n)) / 10;
    const bar = (span, label, tone) => {
      if (span.end <= segment.start || span.start >= segment.end) return [];
      const start = span.start < segment.start ? segment.start : span.start;
      const end = span.end > segment.end ? segment.end : span.end;
      const fill = make("div", tone);
      fill.style.marginLeft = `min(${share(start - segment.start)}%, 100% - 3px)`;
      fill.style.width = `${share(end - start)}%`;
      const place = make("code", "", `${hex(span.start)} +${span.end - span.start}`);
      return [make("div", "span", make("span", "", label), place), make("div", "track", fill)];
    };
    return make("div", `segment ${[...segment.label].join(" ")}`,
      make("b", "", segment.label || "no access"), " ",
      make("code", "", `${hex(segment.start)} to ${hex(segment.end)}`),
      ...contents.map(range).flatMap((span) => bar(span, span.label, "")),
      ...pages.map(range).flatMap((span) => bar(span, `pages at the end: ${span.label}`, span.label)));
  });
  return make("div", "", make("p", "", file), make("div", "map", ...cards));
}

// One bar shows the checked, free and unchecked shares of the file. Below it, each unchecked range is drawn at its offset.
function drawBytes([file, counts, ranges]) {
  const total = counts.reduce((sum, count) => sum + count);
  const part = (tone, size) => {
    const fill = make("div", tone);
    fill.style.width = `${(100 * size) / total}%`;
    return fill;
  };
  const names = ["checked", "free", "unchecked"];
  const legend = names.flatMap((name, n) => [" ", make("span", name, `${counts[n].toLocaleString("en")} ${name}`)]);
  const shares = names.flatMap((name, n) => (counts[n] ? [part(name, counts[n])] : []));
  const places = ranges.flatMap(([offset, size, label]) => {
    const fill = part("unchecked", size);
    fill.style.marginLeft = `min(${(100 * offset) / total}%, 100% - 3px)`;
    return [make("div", "span", label), make("div", "track", fill)];
  });
  return make("div", "bytes", make("p", "", `The bytes of ${file}:`, ...legend), make("div", "track", ...shares), ...places);
}

// Linkers whose GOT went through the same states share a picture. Memory maps differ, so a menu picks one linker's.
function drawPictures(data, entries, preferred) {
  const box = make("div", "pictures");
  const users = new Map();
  const select = make("select", "");
  entries.forEach((entry, linker) => {
    if (!entry) return;
    const [, , history, maps, bytes] = entry;
    if (history !== null) users.set(history, [...(users.get(history) ?? []), data.linkers[linker]]);
    if (maps.length || bytes.length) select.add(new Option(data.linkers[linker], linker, false, linker === preferred));
  });
  for (const [history, linkers] of users) {
    box.append(make("h3", "", `The GOT over time with ${linkers.join(", ")}`), drawHistory(data.histories[history]));
  }
  if (select.length) {
    const maps = make("div", "");
    select.onchange = () => {
      const [, , , numbers, bytes] = entries[select.value];
      maps.replaceChildren(...numbers.map((map) => drawMap(data.maps[map])), ...bytes.map(drawBytes));
    };
    select.onchange();
    box.append(make("h3", "", make("label", "", "The outputs of ", select)), maps);
  }
  return box;
}
