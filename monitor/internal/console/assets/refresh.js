// A Refresh header would end at the first error page of a proxy. This keeps the last screen, and tries again.
setInterval(async () => {
  const reply = await fetch(location.href).catch(() => null);
  if (reply?.status === 401) {
    location.reload();
  } else if (reply?.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    document.querySelector("main").replaceWith(page.querySelector("main"));
  }
}, 30000);
