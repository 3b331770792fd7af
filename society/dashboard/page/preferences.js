// The reader's choice of digits and of theme.

import { h } from "dom";
import { showDigits } from "grids";
import { keep, recall } from "storage";

const { dataset } = document.documentElement;

export const digitsButton = h("button", { title: "Show each colour's digit (D)", onclick: toggleDigits }, "Digits");
export const themeButton = h("button", { title: "Light or dark", onclick: toggleTheme }, "Theme");

export function toggleDigits() {
  keep("digits", setDigits(digitsButton.ariaPressed !== "true"));
}

function setDigits(isOn) {
  showDigits(isOn);
  return (digitsButton.ariaPressed = isOn);
}

function toggleTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  keep("theme", (dataset.theme = isDark ? "light" : "dark"));
}

setDigits(Boolean(recall("digits")));
dataset.theme = recall("theme") ?? "";
