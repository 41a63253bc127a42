// Contractors are in :oncall, so only the deny rule keeps :carol off the servers. All staff are entitled to read the wiki,
// so only the store keeps :dave, :erin and :frank from it.
#[test]
fn any_error_denies_and_an_update_reaches_the_kept_tables() {
    let expected = "\
allow :bob Write :servers
deny  :carol Write :servers: the policy forbids it
deny  :alice Delete :wiki: the policy forbids it
allow :alice Delete :wiki
deny  :dave Read :wiki: the policy forbids it
deny  :erin Read :wiki: the account store failed: connection refused
deny  :frank Read :wiki: no decision: Timeout
Entitled to write to :servers: [:alice, :bob]

:carol leaves :contractors for :backend.
allow :carol Write :servers
Entitled to write to :servers: [:alice, :bob, :carol]
";
    assert_eq!(crate::output("access_policy", &[]), expected);
}
