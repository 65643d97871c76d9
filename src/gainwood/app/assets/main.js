// The app's start, on whichever screen the server has sent.

onClick("dismiss", () => showProblem(""));
takeDroppedTables();
const screens = { start: startScreen, setup: setupScreen, workbench: () => new Workbench() };
screens[document.querySelector("main").dataset.screen]();
