// Plays the videos that helpers drew. A video is fetched only when it is about to be seen.

const PARTIAL_CONTENT = 206;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

// A browser seeks by asking for parts of the file. If the host sends it whole, play it from memory.
async function seekable(url) {
  if (location.protocol === "file:") return url;
  const response = await fetch(url, { headers: { Range: "bytes=0-0" } });
  if (!response.ok) throw new Error(response.statusText);
  return response.status === PARTIAL_CONTENT ? url : URL.createObjectURL(await response.blob());
}

function setUp(player) {
  const videos = JSON.parse(player.dataset.videos);
  const [still, video, form, count, link, status, caption] =
    ["img", "video", "form", ".count", "a", "[role=status]", "figcaption"]
      .map((selector) => player.querySelector(selector));
  const { play, back, forward, frame: slider, enlarge } = form.elements;

  // What the reader has asked for. The still is the last frame, so that is where a player starts.
  let chosen = videos[0];
  let frame = chosen.frames;
  let playing = !reducedMotion.matches;
  let inView = false;
  // The one of `videos` that the video element holds.
  let loaded = null;

  function showState() {
    player.classList.toggle("playing", playing);
    play.title = play.ariaLabel = playing ? "Pause" : "Play";
    slider.max = chosen.frames;
    slider.value = frame;
    count.textContent = `${frame} / ${chosen.frames}`;
  }

  async function load() {
    const wanted = chosen;
    status.textContent = "Loading…";
    try {
      const source = await (wanted.source ??= seekable(`${wanted.url}.mp4`));
      if (wanted !== chosen || wanted === loaded) return;
      loaded = wanted;
      video.hidden = true;
      video.src = source;
      video.load();
    } catch {
      if (wanted === chosen) fail();
      wanted.source = null;
    }
  }

  function fail() {
    loaded = null;
    playing = false;
    status.textContent = "The video did not load. Press play to try again.";
    showState();
  }

  // Bring the video into line with what the reader has asked for.
  function update() {
    showState();
    const running = playing && inView;
    if (!running || loaded !== chosen) video.pause();
    if (loaded !== chosen) {
      video.hidden = true;
      status.textContent = "";
      if (running || (inView && frame < chosen.frames)) load();
    } else if (video.readyState) {
      status.textContent = "";
      // Aim at the middle of the frame, which rounding cannot push into its neighbour.
      if (video.paused) video.currentTime = (frame - 0.5) / chosen.fps;
      if (running) video.play().catch(refused);
    }
  }

  // A phone that is saving power plays only after a tap.
  function refused(error) {
    if (error.name === "NotAllowedError") goTo(frame);
  }

  function goTo(number) {
    playing = false;
    frame = Math.min(Math.max(number, 1), chosen.frames);
    update();
  }

  function toggle() {
    playing = !playing;
    if (playing && frame === chosen.frames) frame = 1;
    update();
  }

  function follow() {
    if (video.paused) return;
    frame = Math.min(Math.floor(video.currentTime * chosen.fps) + 1, chosen.frames);
    showState();
    requestAnimationFrame(follow);
  }

  video.onloadedmetadata = update;
  video.onseeked = () => (video.hidden = loaded !== chosen);
  video.onplay = follow;
  video.onerror = fail;
  play.onclick = video.parentElement.onclick = toggle;
  back.onclick = () => goTo(frame - 1);
  forward.onclick = () => goTo(frame + 1);
  slider.oninput = () => goTo(slider.valueAsNumber);
  slider.onpointerdown = () => goTo(frame);
  enlarge.hidden = !document.fullscreenEnabled;
  enlarge.onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : player.requestFullscreen();
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => {
    if (target.name !== "size") return;
    chosen = videos[target.value];
    frame = Math.min(frame, chosen.frames);
    still.src = `${chosen.url}.png`;
    still.alt = caption.textContent = chosen.alt;
    link.href = `${chosen.url}.mp4`;
    update();
  };
  player.onkeydown = (event) => {
    const { key, target } = event;
    // The slider and the choice of n have arrow keys of their own, and a button has the space bar.
    const taken = target.matches(key === " " ? "button" : "input");
    const action = {
      " ": toggle,
      ArrowLeft: back.onclick,
      ArrowRight: forward.onclick,
      Home: () => goTo(1),
      End: () => goTo(chosen.frames),
    }[key];
    if (!action || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
  reducedMotion.addEventListener("change", () => reducedMotion.matches && goTo(frame));

  new IntersectionObserver((entries) => {
    inView = entries.at(-1).isIntersecting;
    if (playing && inView && !loaded) frame = 1;
    update();
  }).observe(player);
  player.classList.add("ready");
}

document.querySelectorAll(".player").forEach(setUp);
