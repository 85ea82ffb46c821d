package db

import (
	"database/sql"
	"database/sql/driver"

	"shipgrade/grader"
)

func (d *DB) SQLitePools() (write, read *sql.DB) {
	file := d.engine.(*sqliteFile)
	return file.write, file.read
}

func MarkList(marks *[]grader.Mark) interface {
	sql.Scanner
	driver.Valuer
} {
	return markList{marks}
}
