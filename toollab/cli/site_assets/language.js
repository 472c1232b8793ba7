// The page's own words, and the switch that opens the same place in another language.
/* global WORDS */
/* exported tr */

function tr(english, values = {}) {
  return (WORDS[english] ?? english).replace(/\{(\w+)\}/g, (braces, name) => values[name] ?? braces);
}

const topOf = (element) => Math.round(element.getBoundingClientRect().top);

// A translation has the same headings and cells as its original, so their number names a place.
addEventListener("DOMContentLoaded", () => {
  const places = [...document.querySelectorAll("article :is(h1, h2, h3, .cell)")];
  for (const link of document.querySelectorAll(".tl-languages a")) {
    link.addEventListener("click", () => {
      const distances = places.map((one) => Math.abs(topOf(one)));
      const place = distances.indexOf(Math.min(...distances));
      const hash = scrollY && places.length ? `place-${place}-at-${topOf(places[place])}` : "";
      Object.assign(link, { search: location.search, hash });
    });
  }
  const [, place, top] = location.hash.match(/^#place-(\d+)-at-(-?\d+)$/) ?? [];
  const goThere = () => scrollBy({ top: topOf(places[place]) - top, behavior: "instant" });
  if (places[place]) addEventListener("load", goThere);
});
