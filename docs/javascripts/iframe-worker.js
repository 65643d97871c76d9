// The theme searches in a Web Worker, which browsers refuse to a page opened from a folder. There
// the worker's script runs in a hidden frame. Without a polyfill of this file's name, the theme
// would fetch one from a CDN.
if (location.protocol === "file:") {
  window.Worker = class {
    constructor(url) {
      this.frame = Object.assign(document.createElement("iframe"), { hidden: true });
      const scope = document.body.appendChild(this.frame).contentWindow;
      scope.document.open().close(); // Or the browser may replace the blank page a moment later.
      scope.postMessage = (data) => this.onmessage?.({ data: structuredClone(data) });
      this.started = new Promise((resolve) => {
        const script = scope.document.createElement("script");
        scope.document.head.append(Object.assign(script, { src: url, onload: () => resolve(scope) }));
      });
    }

    postMessage(data) {
      const message = { data: structuredClone(data) };
      this.started.then((scope) => scope.onmessage(message));
    }

    terminate() {
      this.frame.remove();
    }
  };
}
