// Package db stores reports, configs, acceptances and people. Its queries are methods of Tx, in a file
// for each noun. They run on SQLite and on PostgreSQL alike, and hold no rule of grading.
//
// A result is a report, a Quality iteration or a rollout result; result.go has what their tables share.
// A withdrawn result is still shown but no longer counts. A dropped one is hidden until Purge deletes it.
// Every result also has a row in build_results, which build.go searches. A database's format is the number
// of migrations that have run on it.
//
// A transaction can be limited to some services (scope.go). So a query that lists rows, or finds one by an
// id from outside, must join them to "services s".
//
// To add a column, add a file to migrations (a released one is never edited), and put the column's name
// beside its field in the table's list, such as reportColumns. That list serves both reading and inserting.
package db
