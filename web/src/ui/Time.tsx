/** Making a formatter costs as much as fifty uses, so each is made once, when it is first needed. */
function formatter(options: Intl.DateTimeFormatOptions) {
  let made: Intl.DateTimeFormat | undefined;
  return (date: Date) => {
    made ??= new Intl.DateTimeFormat(undefined, options);
    return made.format(date);
  };
}

const clock = formatter({ timeStyle: "short" });
const calendar = formatter({ dateStyle: "medium", timeStyle: "short" });

/** The time of day if that was today, and the date too if it was not. */
export function Time({ at }: { at: number }) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {today ? clock(date) : calendar(date)}
    </time>
  );
}
