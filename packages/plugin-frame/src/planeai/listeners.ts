/** A plugin's listeners for one thing. One that throws is reported, and the others still hear. */
export class Listeners<Value = void> {
  private readonly target = new EventTarget();

  readonly add = (listener: (value: Value) => void): (() => void) => {
    const tell = (event: Event): void => listener((event as CustomEvent<{ value: Value }>).detail.value);
    this.target.addEventListener("tell", tell);
    return () => this.target.removeEventListener("tell", tell);
  };

  readonly tell = (value: Value): void => {
    this.target.dispatchEvent(new CustomEvent("tell", { detail: { value } }));
  };
}
