// The Rust crawler through its Node binding. It collects URLs, and no titles, texts or edges.
const website = new (require("@spider-rs/spider-rs").Website)(process.argv[2]);
website.withDepth(0).withDelay(0).withRespectRobotsTxt(false).build();
website.crawl().then(() => console.log(website.getLinks().length, "URLs"));
