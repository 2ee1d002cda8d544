const SEND_MS = 15_000;

export interface Settings {
  url?: string;
  format: "ntfy" | "webhook";
  token?: string;
  waitSeconds: number;
  whenFinished: boolean;
  appUrl?: string;
}

export interface News {
  event: "approval" | "input" | "error" | "finished" | "test";
  title: string;
  threadId: string | null;
}

const WORDS: Record<News["event"], string> = {
  approval: "Needs your approval",
  input: "Needs your answer",
  error: "Has stopped with an error",
  finished: "Has finished",
  test: "Its messages will arrive here",
};

/** Slack reads these as marks, with which a title could call a whole channel. */
const forSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Only the thread's title and state leave the machine. */
export async function send({ url, format, token, appUrl }: Settings, news: News): Promise<void> {
  if (!url) throw new Error("It has no address yet. Give it one under Settings.");
  const target = new URL(url);
  if (target.password) throw new Error("The address holds a password. Use the setting Token instead.");
  const link = appUrl && news.threadId ? `${appUrl.replace(/\/$/, "")}/threads/${news.threadId}` : null;
  const words = WORDS[news.event];
  if (format === "ntfy") target.searchParams.set("title", news.title);
  if (format === "ntfy" && link) target.searchParams.set("click", link);
  const text = forSlack([`${news.title}: ${words}`, link ?? []].flat().join("\n"));
  const refuse = (
    reason: string,
    advice = " Check the address, and that Sandbox grants its host.",
  ): never => {
    throw new Error(`${target.host} did not take the message (${reason}).${advice}`);
  };
  const response = await fetch(target, {
    method: "POST",
    redirect: "error",
    signal: AbortSignal.timeout(SEND_MS),
    headers: {
      "content-type": format === "ntfy" ? "text/plain; charset=utf-8" : "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: format === "ntfy" ? words : JSON.stringify({ ...news, link, text }),
  }).catch((error: Error) => refuse(error.message));
  await response.body?.cancel();
  // The sandbox refuses with 403.
  if (!response.ok) refuse(`status ${response.status}`, response.status === 403 ? undefined : "");
}
