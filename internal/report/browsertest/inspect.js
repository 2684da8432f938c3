// Returns the fields of a browsertest.Page, from the layout that the browser made.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const own = element => element.firstChild?.nodeValue ?? "";
  const faults = all("script, img, iframe, a, parsererror").map(element => `element ${element.localName}`);
  const figures = all("svg");
  for (const figure of figures) {
    const edge = figure.getBoundingClientRect();
    const labels = all("text", figure).map(text => [own(text), text.getBoundingClientRect()]);
    labels.forEach(([name, a], i) => {
      if (a.left < edge.left || a.right > edge.right || a.top < edge.top || a.bottom > edge.bottom) {
        faults.push(`"${name}" leaves its figure`);
      }
      // A label's box is its font's whole line, of which the ink fills less.
      for (const [other, b] of labels.slice(0, i)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1 && down > 2) faults.push(`"${name}" overlaps "${other}"`);
      }
    });
  }
  return {figures: figures.length, text: all("h1, dd, td, td div, text").map(own), faults};
})()
