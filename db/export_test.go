package db

import "shipgrade/grader"

func MarkList(marks *[]grader.Mark) markList { return markList{marks} }
