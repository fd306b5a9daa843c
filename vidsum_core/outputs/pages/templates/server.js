// Talking to `vidsum open`. A failure is an error whose message is for the user.
const address = (subject, values) => `${data.api}${subject}?${new URLSearchParams(values)}`;

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("vidsum open has stopped. Start it again, and use the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function ask(subject, values, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(address(subject, values), body && post)).json();
}
