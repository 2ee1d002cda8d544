/** The bridge's own words for a failed request, or a proxy's status. */
export async function refusalIn(response: Response): Promise<Error> {
  const body: unknown = await response.json().catch(() => null);
  const said = body instanceof Object && "error" in body ? body.error : null;
  return new Error(
    typeof said === "string" ? said : `The server answered ${response.status} ${response.statusText}.`,
  );
}
