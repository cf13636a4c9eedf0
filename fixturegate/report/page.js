"use strict";

const form = document.querySelector("form");
const sections = [...document.querySelectorAll("section")].map((element) => ({
  element,
  link: document.querySelector(`a[href="#${element.id}"]`).parentElement,
  cards: [...element.querySelectorAll("details")],
}));
const cards = sections.flatMap((section) => section.cards);

// Within a group any ticked box will do; every group that has a tick must be met.
function matcher() {
  const query = form.querySelector("[type=search]").value.trim().toLowerCase();
  const groups = [...form.querySelectorAll("fieldset")]
    .map((group) => [...group.querySelectorAll(":checked")].map((box) => box.value))
    .filter((ticked) => ticked.length);
  return (element) => {
    const tags = (element.dataset.tags ?? "").split(" ");
    return (
      groups.every((ticked) => ticked.some((tag) => tags.includes(tag))) &&
      (!query || element.textContent.toLowerCase().includes(query))
    );
  };
}

function filter() {
  const matches = matcher();
  for (const card of cards) card.hidden = !matches(card);
  for (const { element, link, cards } of sections) {
    element.hidden = cards.length ? cards.every((card) => card.hidden) : !matches(element);
    link.hidden = element.hidden;
  }
  const [shown, total] = [cards.filter((card) => !card.hidden).length, cards.length];
  form.querySelector("output").textContent =
    `${shown.toLocaleString("en")} of ${total.toLocaleString("en")} file${total === 1 ? "" : "s"}`;
  document.getElementById("nothing").hidden = sections.some(({ element }) => !element.hidden);
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields are emptied only after this event.
  form.addEventListener("reset", () => setTimeout(filter));
  for (const button of form.querySelectorAll("[type=button]")) {
    button.addEventListener("click", () => {
      for (const card of cards) if (!card.hidden) card.open = button.value === "open";
    });
  }
  filter();
}
