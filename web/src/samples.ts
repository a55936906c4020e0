// Generated data to try the app on, the same each time.

export interface Sample {
  title: string;
  about: string;
  /** The input, then its lookup files. */
  files: { name: string; make(): string }[];
  pipeline: string;
}

function lines(count: number, line: (number: number, random: () => number) => string): string {
  let state = 7;
  const random = (): number => (state = (state * 48271) % 2147483647) / 2147483647;
  return Array.from({ length: count }, (_, i) => `${line(i + 1, random)}\n`).join("");
}

/** Favours the first choices. */
const pick = (choices: string[], chance: number): string => choices[Math.floor(chance ** 1.6 * choices.length)];
const code = (number: number, digits: number): string => String(number).padStart(digits, "0");
const moment = (minutes: number): string => new Date(Date.UTC(2024, 0, 1, 0, minutes)).toISOString();

const CITIES = ["Oslo", "Lima", "São Paulo", "Zürich", "Nairobi", "Osaka", "Kraków", "Perth"];

function orders(): string {
  return `id,placed,customer,city,qty,price,note\n${lines(1200, (n, random) =>
    [
      code(n, 5),
      moment(n * 430).slice(0, 10),
      `C${code(Math.ceil(random() * 60), 3)}`,
      pick(CITIES, random()),
      random() < 0.03 ? "NA" : Math.ceil((random() + random()) * 6),
      (4 + random() * random() * 140).toFixed(2),
      pick(["", "", "gift", "express", '"fragile, call first"'], random()),
    ].join(","),
  )}`;
}

function customers(): string {
  return `customer,segment\n${lines(60, (n, random) => `C${code(n, 3)},${pick(["retail", "trade", "public"], random())}`)}`;
}

function requests(): string {
  return lines(800, (n, random) =>
    JSON.stringify({
      at: `${moment(n * 3).slice(0, 19)}Z`,
      request: { method: pick(["GET", "POST", "DELETE"], random()), path: pick(["/orders", "/search", "/login", "/cart", "/help"], random()) },
      status: Number(pick(["200", "200", "200", "304", "404", "500"], random())),
      ms: Math.round(8 + random() * random() * random() * 900),
    }),
  );
}

export const samples: Sample[] = [
  {
    title: "Shop orders",
    about: "CSV with missing values, and a file to join",
    files: [
      { name: "orders.csv", make: orders },
      { name: "customers.csv", make: customers },
    ],
    pipeline: 'csv\n| filter "qty > 5"\n| derive total="price * qty"\n| join customers.csv on customer\n| drop customer,note\n| sort -total',
  },
  {
    title: "Web requests",
    about: "JSON Lines with nested objects",
    files: [{ name: "requests.jsonl", make: requests }],
    pipeline: 'jsonl\n| flatten\n| filter "status < 400"\n| group-agg request.path count:*:hits p90:ms:slow_ms\n| sort -hits',
  },
];
