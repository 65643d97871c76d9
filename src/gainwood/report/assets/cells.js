// Reading a field as files/numbers.py and files/dates.py read a cell: by the format that the model
// keeps for its column. The page needs its own, since the reader types the row offline;
// tests/report/test_try_a_row.py holds the two equal. As in the library, numbers are floats, while
// integers and times are exact: BigInt days or microseconds.

const MICROSECONDS_A_DAY = 86_400_000_000n;
// POSIX: two-digit years start here, unless the model says otherwise.
const FIRST_YEAR = 1969;

const pattern = (...parts) =>
  new RegExp(`^${parts.map((part) => part.source ?? part).join("")}$`, "u");

const EXPONENT = /(?:[eE][-+]?\d+)?/;
const FORMATTED_NUMBER = pattern(
  /(?<open>\()?(?<sign>[-+])?(?<before>(?:[A-Z]{1,2})?\p{Sc}|(?:USD|EUR|GBP|CHF) )? ?(?<lateSign>-)?/u,
  /(?<digits>[.,]?\d(?:[\d.,' ]*[\d.])?(?:[eE][-+]?\d+)?)(?<magnitude>k|K|M|bn|B)??(?<minus>-)?/,
  /(?<after> ?(?:%|\p{Sc}|kg|mg|km|cm|mm|ml|lbs?|oz|g|°[CF]?)| [\p{L}][\p{L}/23]*\.?)?(?<close>\))?/u,
);
const MAGNITUDES = { k: "e3", K: "e3", M: "e6", bn: "e9", B: "e9" };
// Groups of two occur in India: 12,34,567.
const GROUPED_DIGITS = {
  point: pattern(
    /(?:(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)/,
    EXPONENT,
  ),
  comma: pattern(/(?:(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?|,\d+)/, EXPONENT),
};

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const CLOCK =
  /(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:[.,](?<fraction>\d{1,9}))?)? ?(?<half>[ap]m)?/;
const ZONE = / ?(?<zone>z|utc|gmt|(?<east>[-+])(?<hours>[01]\d)(?::?(?<minutes>[0-5]\d))?)/;
const MOMENT = pattern(
  /(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)/,
  "(?:(?:t|,? +)",
  CLOCK,
  "(?:",
  ZONE,
  ")?)?",
);
const DURATION =
  /^(?<minus>-)?(?:(?<days>\d+) days?,? ?\+?)?(?:(?<hour>\d+):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:\.(?<fraction>\d{1,9}))?)?)?$/;
const [DAY, MONTH, YEAR] = [
  /(?<day>\d{1,2})(?:st|nd|rd|th)?/,
  /(?<month>\d{1,2})/,
  /(?<year>\d{4}|\d\d)/,
];
const NAMED_MONTH = /(?<month>[a-z]{3,9})\.?/;
const CERTAIN_DATES = [
  pattern(/(?<year>\d{4})[-/.年] ?/, MONTH, /[-/.月] ?/, DAY, "日?"),
  pattern(DAY, /[-/ ]?/, NAMED_MONTH, /[-/, ]*/, YEAR),
  pattern(NAMED_MONTH, /[- ]/, DAY, /[-, ]+/, YEAR),
  pattern(DAY, /\. ?/, MONTH, /\. ?(?<year>\d{4})/),
];
const DOTTED_DATE = /^(?<day>\d\d)\.(?<month>\d\d)\.(?<year>\d\d)$/;
const DATES_IN_ORDER = {
  "day-first": [DOTTED_DATE, pattern(DAY, "[-/]", MONTH, "[-/]", YEAR)],
  "month-first": [DOTTED_DATE, pattern(MONTH, "[-/]", DAY, "[-/]", YEAR)],
  "year-first": [pattern(YEAR, "[-/.]", MONTH, "[-/.]", DAY)],
};

// Each reader gives the values that a text may stand for: none, one, or several if it is unclear.

function readNumber(text, { kind, format }) {
  if (/^[-+]?(inf|infinity|∞)$/i.test(text)) return [text[0] === "-" ? -Infinity : Infinity];
  const parts = FORMATTED_NUMBER.exec(text)?.groups;
  if (!parts) return [];
  const { open, sign, before = "", lateSign, digits, magnitude, minus, after = "", close } = parts;
  const [minuses, unit] = [
    [sign === "-", open, lateSign, minus].filter(Boolean),
    (before + after).trim(),
  ];
  // 12B is a seat, unlike $12B.
  if (!open !== !close || minuses.length > 1 || (magnitude === "B" && !unit)) return [];
  if (format && !fitsUnit(digits, unit, format.unit ?? "")) return [];
  let marks = ["point", "comma"].filter((mark) => GROUPED_DIGITS[mark].test(digits));
  // A column that came from no file has the page's own notation, where a point is never in doubt.
  const usual = format ? format.decimal : digits.includes(",") ? undefined : "point";
  if (marks.includes(usual)) marks = [usual];
  const values = marks.map((mark) => {
    const bare = digits.replace(mark === "point" ? /[,' ]/g : /[.' ]/g, "").replace(",", ".");
    // Shifting the exponent gives the very float that 0.07 is, which 7 / 100 need not be.
    const exponent = (MAGNITUDES[magnitude] ?? "") + (unit === "%" ? "e-2" : "");
    const plain = `${minuses.length ? "-" : ""}${bare}${exponent}`;
    // JavaScript compares a float with a BigInt exactly.
    return kind === "integer" && /^-?\d+$/.test(plain) ? BigInt(plain) : Number(plain);
  });
  return values.filter((value) => !Number.isNaN(value));
}

function fitsUnit(digits, unit, usual) {
  if (unit) return unit === usual || (!usual && /\p{Sc}$/u.test(unit));
  // Beside percentages a bare 5 could be 5% or 500%.
  return usual !== "%" || /^[0.,]+$/.test(digits);
}

function microseconds({ hour = 0, minute = 0, second = 0, fraction = "" }) {
  const seconds = (BigInt(hour) * 60n + BigInt(minute)) * 60n + BigInt(second);
  return seconds * 1_000_000n + BigInt(fraction.padEnd(6, "0").slice(0, 6));
}

function timeOfDay({ hour = 0, half, ...rest }) {
  if (hour >= (half === "am" ? 13 : 24)) return [];
  return [microseconds({ ...rest, hour: half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour })];
}

function midnightOf({ year, month, day }, firstYear = FIRST_YEAR) {
  if (year.length === 2) year = firstYear + ((year - (firstYear % 100) + 100) % 100);
  const named = MONTHS.findIndex((name) =>
    [name, name.slice(0, 3)].includes(month.replace(/^sept$/, "sep")),
  );
  const monthIndex = named < 0 ? month - 1 : named;
  const date = new Date(0);
  date.setUTCFullYear(year, monthIndex, day);
  // Date rolls 30 February over into March.
  return year > 0 && date.getUTCMonth() === monthIndex ? [BigInt(date.getTime()) * 1000n] : [];
}

function readMoment(text, { kind, utc, format }) {
  const parts = MOMENT.exec(text.toLowerCase()).groups;
  if (parts.zone && !utc) return [];
  const orders = format?.date_order ? [format.date_order] : ["day-first", "month-first"];
  const midnights = [...CERTAIN_DATES, ...orders.flatMap((order) => DATES_IN_ORDER[order])]
    .map((layout) => layout.exec(parts.date))
    .flatMap((found) => (found ? midnightOf(found.groups, format?.first_year) : []));
  const offset =
    microseconds({ hour: parts.hours, minute: parts.minutes }) * (parts.east === "-" ? -1n : 1n);
  return timeOfDay(parts).flatMap((time) =>
    midnights.map((midnight) =>
      kind === "date" ? midnight / MICROSECONDS_A_DAY : midnight + time - offset,
    ),
  );
}

function readTime(text) {
  const found = pattern(CLOCK).exec(text.toLowerCase());
  return found ? timeOfDay(found.groups) : [];
}

function readDuration(text) {
  const { minus, days, ...clock } = DURATION.exec(text.toLowerCase())?.groups ?? {};
  if (!days && !clock.hour) return [];
  const [whole, time] = [BigInt(days ?? 0) * MICROSECONDS_A_DAY, microseconds(clock)];
  // As in pandas and Python, "-1 days 23:00:00" is an hour below zero.
  return [minus && days ? time - whole : minus ? -time : whole + time];
}

const READERS = {
  number: readNumber,
  integer: readNumber,
  date: readMoment,
  datetime: readMoment,
  time: readTime,
  duration: readDuration,
};

/** A value as the tree's conditions write it. */
function showCell(value, { kind }) {
  if (kind === "number" || kind === "integer") return String(value);
  if (kind === "duration") {
    const [sign, length] = value < 0n ? ["-", -value] : ["", value];
    const afterHours = showCell(length % MICROSECONDS_A_DAY, { kind: "time" }).slice(2);
    return `${sign}${length / 3_600_000_000n}${afterHours}`;
  }
  const since1970 = kind === "date" ? value * MICROSECONDS_A_DAY : value;
  const milliseconds = (since1970 - (since1970 < 0n ? 999n : 0n)) / 1000n;
  const [date, time] = new Date(Number(milliseconds)).toISOString().split(/[TZ]/);
  return { date, time, datetime: `${date} ${time}` }[kind].replace(/\.000$/, "");
}

/** A cell as the training file would have written it. */
function exampleCell({ kind, format = {} }) {
  const { decimal, unit = "", date_order: order } = format;
  const date = { "day-first": "24/05/2031", "month-first": "05/24/2031" }[order] ?? "2031-05-24";
  const digits = unit === "%" ? "12" : "1234";
  const number = digits + ({ point: ".5", comma: ",5" }[decimal] ?? "");
  const withUnit = /^\p{Sc}$/u.test(unit)
    ? unit + number
    : `${number}${unit === "%" ? "" : " "}${unit}`.trim();
  return (
    { date, datetime: `${date} 16:30`, time: "16:30:00", duration: "26:30:00" }[kind] ?? withUnit
  );
}

/** A field's `value` (null for a missing value) and its `echo`, or else a `complaint`. */
function readCell(written, column, missingMarkers) {
  // NFKC would make 102 of 10².
  const text = written
    .replace(/(?<!\p{L})\p{No}/gu, "??")
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .trim();
  if (text === "" || missingMarkers.includes(text.toLowerCase())) return { value: null };
  if (column.kind === "category") return { value: Number(text) };
  const plain = text.replace(/[−–]/g, "-").replaceAll("’", "'");
  const [value, other] = new Set(READERS[column.kind](plain, column));
  const fields = { column: column.name, example: exampleCell(column) };
  if (value === undefined)
    return { complaint: say(`needs_${column.kind.replace("integer", "number")}`, fields) };
  const echo = showCell(value, column);
  if (other === undefined) return { value, echo };
  return {
    complaint: say("unclear_cell", {
      column: column.name,
      one: echo,
      other: showCell(other, column),
    }),
  };
}
