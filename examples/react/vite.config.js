const { PORT = 5173, BACKEND_URL = "http://127.0.0.1:3000" } = process.env;

// The backend is the Express example.
export default {
  server: {
    host: "127.0.0.1",
    port: Number(PORT),
    strictPort: true,
    proxy: { "/account": BACKEND_URL },
  },
};
