// An OpenID provider for the console's tests. It takes the console's redirect URL and prints its
// own. Any password signs in, and the name gives the roles: "ann+a+b" has the roles a and b.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1", () => {
  // Under another host name it is another site to the browser, as a real provider is.
  const issuer = `http://localhost:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "console", client_secret: "secret", redirect_uris: [process.argv[2]] }],
    claims: { email: ["email"], profile: ["access"] },
    pkce: { required: () => true },
    findAccount: (_, sub) => {
      const [name, ...roles] = sub.split("+");
      const claims = { sub, email: `${name}@example.org`, access: { roles } };
      return { accountId: sub, claims: () => claims };
    },
  });
  provider.use(async (ctx, next) => {
    ctx.set("Content-Security-Policy", "style-src 'unsafe-inline'"); // Its pages would load a font.
    await next();
  });
  server.on("request", provider.callback());
  console.log(issuer);
});
