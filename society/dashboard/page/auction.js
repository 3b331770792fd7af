// A round's auction: who bought what, and why it ended.

import { card, facts, h, note, table } from "dom";
import { named } from "run";
import { percent, whole } from "wording";

const points = (price) => price.toLocaleString("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export function auctionCard({ reserve, sales, bought, sureness, why }) {
  const rows = sales.map((sale) => [
    sale.step,
    named(sale.agent),
    whole(sale.work),
    sale.offered == null ? "opening" : points(sale.offered),
    points(sale.price),
    percent(sale.sureness, 0),
  ]);
  const totals = Object.entries(bought).map(([agent, work]) => h("span", {}, named(agent), ` ${whole(work)}`));
  return card(
    "The auction of work",
    note(`Each step sells slices of the budget to the best offers. Prices are in points of the task's score for a million units of work. The reserve was ${points(reserve)}.`),
    table(["Step", "Buyer", "Work", "Offered", "Price", "Surest claim"], rows),
    facts([["Bought", h(".row", {}, totals)], ["End", `${why} The surest believed claim was ${percent(sureness, 0)}.`]]),
  );
}
