// `orm` holds `log` at 1, which rules out web 2.1 and tls 1.1, and with the latter http 1.2. `web` also reaches `log`
// through `http` and `tls`; that chain is longer, and adds nothing to 300 + 120 + 800 + 40.
#[test]
fn picks_the_newest_versions_that_fit_and_names_a_conflict() {
    let expected = "\
in a cycle: http, tls
web pulls in log: web > log
http pulls in log: http > tls > log
orm does not pull in tls
web with all that it pulls in: 1260 kB
orm with all that it pulls in: 490 kB
install web 2.0..3.0
  web 2.1, http 1.2, tls 1.1, log 2.0
install web 2.0..3.0 and orm 3.0..4.0
  web 2.0, http 1.0, tls 1.0, log 1.4, orm 3.0
install orm 3.0..4.0 and metrics 1.0..2.0
  no solution
  orm takes log 1.0 or 1.4, but metrics takes log 2.0
";
    assert_eq!(crate::output("dependencies", &[]), expected);
}
