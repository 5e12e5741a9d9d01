// Resolves once this document is on the screen, which for a frame of another site is only after it comes into view.
async () => {
  const twoFrames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const paint = () => new Promise((done) => new PerformanceObserver(done).observe({ type: "paint", buffered: true }));
  const hasText = document.body?.innerText.trim(); // With nothing to paint, no paint is reported.
  const patience = new Promise((done) => setTimeout(done, 3000)); // A frame that is covered or off the page gets no frames.
  await Promise.race([twoFrames().then(() => hasText && paint()), patience]);
}
