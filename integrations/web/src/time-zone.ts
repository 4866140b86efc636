/** Describes a time zone to Rust from the browser's own database, which saves shipping another. */

/** Offsets are known from 1970 to 2037, the range of a version 1 TZif file. Outside it, the nearest one applies. */
const END_SECONDS = 2 ** 31 - 1;
/** The shortest period between two changes of offset that is always detected. */
const SCAN_STEP_SECONDS = 14 * 86400;

const tzifByName = new Map<string, Uint8Array>();

/** Returns the TZif file (RFC 9636) of an IANA time zone, or of the browser's if `name` is `local`. */
export function getTimeZoneFile(name: unknown): Uint8Array | undefined {
  if (name === undefined) return undefined;
  if (typeof name !== "string") throw new TypeError("options.timeZone must be a string");
  let format;
  try {
    format = new Intl.DateTimeFormat("en", {
      timeZone: name === "local" ? undefined : name,
      timeZoneName: "longOffset",
    });
  } catch {
    throw new RangeError(`options.timeZone is ${JSON.stringify(name)}, but must be an IANA time zone name or "local"`);
  }
  const { timeZone } = format.resolvedOptions();
  const tzif = tzifByName.get(timeZone) ?? encodeTzif(findPeriods(format));
  tzifByName.set(timeZone, tzif);
  return tzif;
}

interface Period {
  /** In seconds since 1970. */
  start: number;
  /** Such as `+05:30`. Empty or `+00:00` for UTC. */
  offset: string;
}

function findPeriods(format: Intl.DateTimeFormat): Period[] {
  const getOffset = (seconds: number) => format.format(1000 * seconds).split("GMT")[1] ?? "";
  let current = { start: 0, offset: getOffset(0) };
  const periods = [current];
  for (let time = SCAN_STEP_SECONDS; time < END_SECONDS; time += SCAN_STEP_SECONDS) {
    if (getOffset(time) === current.offset) continue;
    let [before, after] = [time - SCAN_STEP_SECONDS, time];
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (getOffset(middle) === current.offset) before = middle;
      else after = middle;
    }
    periods.push((current = { start: after, offset: getOffset(after) }));
    time = after;
  }
  return periods;
}

function encodeTzif(periods: Period[]): Uint8Array {
  const encodeInt32 = (value: number) => [24, 16, 8, 0].map((shift) => (value >> shift) & 0xff);
  const encodeText = (text: string) => [...new TextEncoder().encode(text)];
  const offsets = [...new Set(periods.map(({ offset }) => offset))];
  const types: number[] = [];
  const designations: number[] = [];
  for (const offset of offsets) {
    const [hours = 0, minutes = 0, seconds = 0] = offset.slice(1).split(":").map(Number);
    const offsetSeconds = (offset.startsWith("-") ? -1 : 1) * (3600 * hours + 60 * minutes + seconds);
    types.push(...encodeInt32(offsetSeconds), 0, designations.length);
    designations.push(...encodeText(offsetSeconds === 0 ? "UTC" : offset), 0);
  }
  return Uint8Array.from([
    ...encodeText("TZif".padEnd(20, "\0")),
    ...[0, 0, 0, periods.length, offsets.length, designations.length].flatMap(encodeInt32),
    ...periods.flatMap(({ start }) => encodeInt32(start)),
    ...periods.map(({ offset }) => offsets.indexOf(offset)),
    ...types,
    ...designations,
  ]);
}
