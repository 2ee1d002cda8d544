// The scroller is a reversed column, which stays at its end as the log grows, unless the user has scrolled up.
export const PAGE = `
<style>
  body { display: flex; flex-direction: column; }
  #scroller { display: flex; flex: 1; flex-direction: column-reverse; overflow-y: auto; }
  #log, #form { width: 100%; max-width: 768px; margin-inline: auto; padding: var(--planeai-space-4); }
  #log { display: flex; flex: 1 0 auto; flex-direction: column; gap: var(--planeai-space-3); }
  #log:empty::before { content: "Echo says back what you send."; margin: auto; color: var(--planeai-text-muted); }
  p { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
  .prompt {
    align-self: flex-end;
    max-width: 85%;
    padding: var(--planeai-space-2) var(--planeai-space-3);
    border-radius: var(--planeai-radius);
    background: var(--planeai-accent-subtle);
  }
  .note { color: var(--planeai-text-muted); }
  #form { display: flex; flex-wrap: wrap; gap: var(--planeai-space-2); padding-top: 0; }
  #field { width: 100%; padding: var(--planeai-space-2); resize: none; }
  #problem { width: 100%; color: var(--planeai-danger); }
  #handoff, #handback { margin-right: auto; }
  #send { border-color: transparent; background: var(--planeai-accent); color: var(--planeai-on-accent); }
</style>
<div id="scroller"><div id="log" role="log" aria-label="Conversation"></div></div>
<form id="form">
  <p id="problem" role="alert"></p>
  <textarea id="field" rows="2" aria-label="Message" placeholder="Say something"></textarea>
  <button id="handoff" type="button">Continue in terminal</button>
  <button id="handback" type="button" hidden>Continue here</button>
  <button id="stop" type="button" hidden>Stop</button>
  <button id="send">Send</button>
</form>`;
