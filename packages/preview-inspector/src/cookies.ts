/** A framed page may keep only partitioned cookies. The bridge marks the server's so, and this marks the scripts'. */
export function keepCookies(): void {
  const native = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    ...native,
    set(cookie: string) {
      native?.set?.call(this, `${cookie}; SameSite=None; Secure; Partitioned`);
    },
  });
}
