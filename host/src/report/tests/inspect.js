// Looks at the page in each frame, then replaces the frames with what it saw, as JSON.

const overlap = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;

function chartFaults(chart) {
  const faults = [];
  const edge = chart.getBoundingClientRect();
  if (edge.width < 250 || edge.height < 100) faults.push("a chart is too small to read");
  if (!chart.querySelector("title")?.textContent) faults.push("a chart has no title");
  const texts = [...chart.querySelectorAll("text")].map((text) => ({
    words: text.textContent.trim(),
    box: text.getBoundingClientRect(),
  }));
  texts.forEach(({ words, box }, index) => {
    if (box.left < edge.left - 1 || box.right > edge.right + 1 || box.bottom > edge.bottom + 1) {
      faults.push(`"${words}" is cut off`);
    }
    const other = texts.slice(0, index).find((earlier) => overlap(box, earlier.box));
    if (other) faults.push(`"${words}" lies over "${other.words}"`);
  });
  return faults;
}

function inspect(frame) {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const faults = all("script, img, iframe, object, a, form, [src], [href]:not([href='data:,'])").map(
    (element) => `there is a <${element.localName}>`,
  );
  for (const { name } of frame.contentWindow.performance.getEntriesByType("resource")) {
    faults.push(`it loads ${name}`);
  }
  for (const width of [1100, 390]) {
    frame.style.width = `${width}px`;
    frame.getBoundingClientRect();
    const root = page.documentElement;
    if (root.scrollWidth > root.clientWidth) faults.push(`it is wider than ${width} pixels`);
    faults.push(...all("svg").flatMap(chartFaults));
  }
  const text = page.body.textContent;
  if (/\b(NaN|inf|undefined)\b/.test(text)) faults.push("it shows a broken number");
  return {
    headline: page.querySelector("h1").textContent,
    text,
    charts: all("svg").length,
    tables: all("table").map((table) =>
      [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
    ),
    faults,
  };
}

addEventListener("load", () => {
  const seen = document.createElement("script");
  seen.id = "seen";
  seen.type = "application/json";
  const frames = [...document.querySelectorAll("iframe")];
  seen.textContent = JSON.stringify(frames.map(inspect)).replaceAll("<", "\\u003c");
  document.body.replaceChildren(seen);
});
