//! The scale workload: settlements, named people, cohorts, and caravans that each make one journey.

use farfield::*;

/// For each copy: 5 settlements, 20 caravans of 12 named members, 2,000 named people in all, and
/// 50,000 residents in cohorts. `arrange` may put the definitions in any order.
pub fn commands(copies: u64, arrange: impl Fn(&mut [u64])) -> Vec<Command> {
    let (mut records, mut departures) = (Records::new(), Vec::new());
    let order = |count: u64| {
        let mut order = Vec::from_iter(0..count * copies);
        arrange(&mut order);
        order
    };
    let [town, road, caravan, cohort, person] =
        [1, 2, 3, 4, 5].map(|family| move |n: u64| family * 10_000_000 + n);
    for n in order(5) {
        let at = [(n % 5) as f64 * 6_000.0, (n / 5) as f64 * 6_000.0];
        records.push(SettlementSpec::new(town(n), at).stock("grain", 1_000).stock("iron", 200));
        records.push(RouteSpec::between(
            road(n),
            town(n),
            town(n - n % 5 + (n + 1) % 5),
            Span::from_mins(60 + 15 * (n % 5)),
        ));
    }
    records.extend(
        order(20).into_iter().map(|n| {
            ForceSpec::new(caravan(n), "caravan", 12).at(Spot::settlement(town(n / 4))).capacity(50)
        }),
    );
    records.extend(order(50).into_iter().map(|n| CohortSpec::new(cohort(n), town(n / 10), 1_000)));
    records.extend(order(2_000).into_iter().map(|n| {
        let (copy, nth) = (n / 2_000, n % 2_000);
        PersonSpec::new(
            person(n),
            if nth < 240 { caravan(copy * 20 + nth / 12) } else { town(copy * 5 + nth % 5) },
        )
    }));
    for n in 0..20 * copies {
        let depart = Depart::new(caravan(n), road(n / 4)).cargo("grain", 10 + n % 20).cargo("iron", n % 4);
        departures.push(Command::from(depart).at(Tick::from_mins(1 + n % 20)));
    }
    [Command::define(records)].into_iter().chain(departures).collect()
}
