import "./library.js";
